import { tag } from "@watch/core/internal";
import { fromHex, hmac, isSigned } from "./hmac.ts";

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

/** A token that lets its holder answer this one ask, for as long as it is open. */
export async function signAsk(id: string, secret: string): Promise<string> {
  const hex = Array.from(await hmac(secret, `answer ${id}`), (byte) => byte.toString(16).padStart(2, "0"));
  return `${id}.${hex.join("")}`;
}

/** The id of the ask that a token was signed for, or `undefined` if it is forged. */
export async function verifyAsk(token: string, secret: string): Promise<string | undefined> {
  const [, id, hex = ""] = /^([\w-]{1,200})\.([\da-f]{64})$/.exec(token) ?? [];
  return id !== undefined && (await isSigned(secret, fromHex(hex), `answer ${id}`)) ? id : undefined;
}
