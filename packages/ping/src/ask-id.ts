import { tag } from "@watch/core/internal";

/** Ways to name an ask outside the store: in a button, which has little room, and in a link, which must prove itself. */

/** An id is its watch's name, a time and a count. */
const PARTS = /^(.*)(-[a-z\d]+-\d+)$/;
const LONGEST = 56;

/** An ask's id, or for a watch with a long name a form of it that is at most 56 bytes, which fits a Telegram button. */
export function shortId(id: string): string {
  const [, watch = "", rest = ""] = PARTS.exec(id) ?? [];
  return id.length <= LONGEST ? id : `~${tag(watch)}${rest}`;
}

/** Whether an id, or its short form, can be that of one of this watch's pings. */
export function isOfWatch(id: string, watch: string): boolean {
  const name = watch.replaceAll(".", "_");
  const given = PARTS.exec(id)?.[1];
  return given === name || given === `~${tag(name)}`;
}

const bytes = (text: string) => new TextEncoder().encode(text);
const keyOf = (secret: string) =>
  crypto.subtle.importKey("raw", bytes(secret), { name: "HMAC", hash: "SHA-256" }, false, ["sign", "verify"]);

/** A token that lets its holder answer this one ask, for as long as it is open. */
export async function signAsk(id: string, secret: string): Promise<string> {
  const signature = await crypto.subtle.sign("HMAC", await keyOf(secret), bytes(`answer ${id}`));
  const hex = Array.from(new Uint8Array(signature), (byte) => byte.toString(16).padStart(2, "0"));
  return `${id}.${hex.join("")}`;
}

/** The id of the ask that a token was signed for, or `undefined` if it is forged. */
export async function verifyAsk(token: string, secret: string): Promise<string | undefined> {
  const [, id, hex = ""] = /^([\w-]{1,200})\.([\da-f]{64})$/.exec(token) ?? [];
  if (id === undefined) return undefined;
  const signature = Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
  return (await crypto.subtle.verify("HMAC", await keyOf(secret), signature, bytes(`answer ${id}`)))
    ? id
    : undefined;
}
