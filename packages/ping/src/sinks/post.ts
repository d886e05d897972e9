import { codeOf, DAY, jsonOrNothing, oneLine, parseHttpDate, SECOND } from "@watch/core/internal";
import * as z from "zod/mini";
import type { SendContext, SendResult } from "../sink.ts";

const MAX_REPLY_BYTES = 64 * 1024;

/** How to read a service's replies. A schema is given the reply's JSON, or else its text. */
export interface Service {
  title: string;
  /** What a 2xx reply must hold to count as delivery. It gives the message's reference, if any. */
  accepted: z.ZodMiniType<string | undefined>;
  /** Gives the service's own words for a failure. */
  complaint?: z.ZodMiniType<string>;
  /** Gives the seconds to wait, for a service that puts them in the body. */
  wait?: z.ZodMiniType<number>;
}

export interface Request {
  url: URL;
  body: string;
  headers?: Record<string, string>;
  /** What a reason must not hold, besides the URL and the `Authorization` header. */
  secrets?: string[];
  /** The longest reply that is read. Default: 64 KiB. */
  maxBytes?: number;
}

/** A schema that checks a reply and gives one thing from it. */
export function pick<Reply, Value>(schema: z.ZodMiniType<Reply>, take: (reply: Reply) => Value) {
  return z.pipe(schema, z.transform(take));
}

/** Posts JSON once and says what came of it. It follows no redirect, and no reason holds a secret. */
export async function post(service: Service, request: Request, context: SendContext): Promise<SendResult> {
  return (await exchange(service, request, context)).result;
}

export interface Exchange {
  result: SendResult;
  status?: number;
  /** The reply's JSON, or else its text. Unlike a reason, it may hold a secret. */
  reply?: unknown;
}

/** `post`, for a caller that needs the reply too. */
export async function exchange(service: Service, request: Request, context: SendContext): Promise<Exchange> {
  const { url, body, secrets = [], maxBytes = MAX_REPLY_BYTES } = request;
  const headers = { "content-type": "application/json", ...basicAuth(url), ...request.headers };
  const target = url.origin + url.pathname + url.search;
  let response: Response;
  try {
    response = await fetch(target, {
      method: "POST",
      headers,
      body,
      signal: context.signal,
      redirect: "manual",
    });
  } catch (thrown) {
    return { result: { outcome: "retry", reason: noAnswer(service.title, thrown) } };
  }

  const reply = await readReply(response, maxBytes).catch(() => undefined);
  const credential = headers.authorization?.split(" ").slice(1) ?? [];
  const isSafe = (words: string) => !revealsSecret(words, url, [...secrets, ...credential]);
  return { result: resultOf(service, response, reply, isSafe, context.now), status: response.status, reply };
}

function resultOf(
  service: Service,
  response: Response,
  reply: unknown,
  isSafe: (words: string) => boolean,
  now: number,
): SendResult {
  const { status } = response;
  const answered = `${service.title} answered ${status}`;
  if (response.ok) {
    const { success, data: reference } = service.accepted.safeParse(reply);
    if (success) return { outcome: "accepted", ...(reference !== undefined && { reference }) };
    return { outcome: "retry", reason: `${answered}, but did not confirm the message. Check the URL.` };
  }
  if (status < 400)
    return { outcome: "retry", reason: `${answered}, a redirect, which is not followed. Check the URL.` };

  const words = service.complaint?.safeParse(reply).data;
  const quotable = words && isSafe(words);
  const reason = quotable ? `${answered}: ${oneLine(words, 200).replace(/\.$/, "")}.` : `${answered}.`;
  if (status < 500 && status !== 408 && status !== 429) return { outcome: "refused", reason };

  const afterMs = askedWait(service.wait?.safeParse(reply).data, response.headers, now);
  return { outcome: "retry", reason, ...(afterMs !== undefined && { afterMs }) };
}

/** The reply's JSON, or else its text. One that is too long to be a service's gives nothing. */
async function readReply({ body }: Response, maxBytes: number): Promise<unknown> {
  const reader = body?.getReader();
  const decoder = new TextDecoder();
  let text = "";
  let bytes = 0;
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    bytes += chunk.value.length;
    if (bytes > maxBytes) return reader?.cancel();
    text += decoder.decode(chunk.value, { stream: true });
  }
  const json = jsonOrNothing(text);
  return json === undefined ? text.trim() : json;
}

/**
 * A wait in the body is more precise than the header's, so it wins. The cap keeps a huge one from silencing a
 * sink for good.
 */
function askedWait(bodySeconds: number | undefined, headers: Headers, now: number): number | undefined {
  const header = headers.get("retry-after") ?? "";
  const seconds = bodySeconds ?? (/^\d+(\.\d+)?$/.test(header) ? Number(header) : undefined);
  const ms = seconds === undefined ? parseHttpDate(header) - now : seconds * SECOND;
  return ms > 0 ? Math.min(Math.ceil(ms), DAY) : undefined;
}

/** Gives a `post` that does not call a URL again once it has answered one of `statuses`. `variable` holds it. */
export function postUntilGone(service: Service, statuses: number[], variable: string) {
  let gone: { href: string; status: number } | undefined;
  return async (request: Request, context: SendContext): Promise<SendResult> => {
    const { href } = request.url;
    if (href === gone?.href) {
      const reason = `${service.title} answered ${gone.status} before. Put a new URL in ${variable}.`;
      return { outcome: "refused", reason };
    }
    const { result, status } = await exchange(service, request, context);
    if (status && statuses.includes(status)) gone = { href, status };
    return result;
  };
}

/** The `Authorization` header for a URL's user and password, which `fetch` refuses to send itself. */
export function basicAuth({ username, password }: URL): { authorization?: string } {
  if (!username && !password) return {};
  return { authorization: `Basic ${btoa(percentDecode(`${username}:${password}`))}` };
}

/** Gives one character a byte, as `btoa` wants, and leaves a stray `%` as typed. */
function percentDecode(text: string): string {
  return text.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

/** Parts of a service's URLs that are the same for everyone, and that its errors use as plain words. */
const COMMON_PART = /^(api|webhooks|services|triggers|workflows|sendMessage|getUpdates)$/;

/**
 * Whether a text repeats a part of the URL or of another secret. Runs of letters and digits are
 * compared too, because they survive quoting and percent-encoding.
 */
function revealsSecret(text: string, url: URL, others: string[]): boolean {
  const path = url.pathname.split("/").filter((part) => !COMMON_PART.test(part));
  const parts = [url.hostname, url.username, url.password, ...path];
  const decoded = parts.map((part) =>
    new TextDecoder().decode(Uint8Array.from(percentDecode(part), (byte) => byte.charCodeAt(0))),
  );
  const query = [...url.searchParams].map(([key, value]) => value || key).filter(({ length }) => length > 3);
  const secrets = [...parts, ...decoded, ...query, ...others].filter(Boolean);
  const runs = secrets.flatMap((secret) => secret.match(/[a-z\d]{6,}/gi) ?? []);
  const lower = text.toLowerCase();
  return [...secrets, ...runs].some((secret) => lower.includes(secret.toLowerCase()));
}

/** Why a `fetch` failed. The error's message can hold the URL, so only its code is kept. */
export function noAnswer(title: string, thrown: unknown): string {
  const code = codeOf(thrown instanceof Error ? thrown.cause : undefined)?.match(/^[A-Z][A-Z\d_]*$/);
  return `${title} did not answer${code ? ` (${code[0]})` : ""}.`;
}
