import { codeOf, DAY, oneLine, SECOND } from "@watch/core/internal";
import * as z from "zod/mini";
import type { SendContext, SendResult } from "../sink.ts";
import { basicAuth, revealsSecret } from "./credentials.ts";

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
  onStatus?: (status: number) => void;
}

/** A schema that checks a reply and gives one thing from it. */
export function pick<Reply, Value>(schema: z.ZodMiniType<Reply>, take: (reply: Reply) => Value) {
  return z.pipe(schema, z.transform(take));
}

/** Posts JSON once and says what came of it. It follows no redirect, and no reason holds a secret. */
export async function post(service: Service, request: Request, context: SendContext): Promise<SendResult> {
  const { url, body, secrets = [] } = request;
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
    // The error's message can hold the URL, so only its code is kept.
    const code = codeOf(thrown instanceof Error ? thrown.cause : undefined)?.match(/^[A-Z][A-Z\d_]*$/);
    return { outcome: "retry", reason: `${service.title} did not answer${code ? ` (${code[0]})` : ""}.` };
  }

  const { status } = response;
  request.onStatus?.(status);
  const reply = await readReply(response).catch(() => undefined);
  const answered = `${service.title} answered ${status}`;
  if (response.ok) {
    const { success, data: reference } = service.accepted.safeParse(reply);
    if (success) return { outcome: "accepted", ...(reference !== undefined && { reference }) };
    return { outcome: "retry", reason: `${answered}, but did not confirm the message. Check the URL.` };
  }
  if (status < 400)
    return { outcome: "retry", reason: `${answered}, a redirect, which is not followed. Check the URL.` };

  const words = service.complaint?.safeParse(reply).data;
  const credential = headers.authorization?.split(" ").slice(1) ?? [];
  const quotable = words && !revealsSecret(words, url, [...secrets, ...credential]);
  const reason = quotable ? `${answered}: ${oneLine(words, 200).replace(/\.$/, "")}.` : `${answered}.`;
  if (status < 500 && status !== 408 && status !== 429) return { outcome: "refused", reason };

  const afterMs = askedWait(service.wait?.safeParse(reply).data, response.headers, context.now);
  return { outcome: "retry", reason, ...(afterMs !== undefined && { afterMs }) };
}

/** The reply's JSON, or else its text. One that is too long to be a service's gives nothing. */
async function readReply({ body }: Response): Promise<unknown> {
  const reader = body?.getReader();
  const decoder = new TextDecoder();
  let text = "";
  let bytes = 0;
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    bytes += chunk.value.length;
    if (bytes > MAX_REPLY_BYTES) return reader?.cancel();
    text += decoder.decode(chunk.value, { stream: true });
  }
  try {
    return JSON.parse(text);
  } catch {
    return text.trim();
  }
}

/** The body's wait is the finer, so it wins. The cap keeps one wild figure from silencing a sink for good. */
function askedWait(bodySeconds: number | undefined, headers: Headers, now: number): number | undefined {
  const header = headers.get("retry-after") ?? "";
  const seconds = bodySeconds ?? (/^\d+(\.\d+)?$/.test(header) ? Number(header) : undefined);
  const ms = seconds === undefined ? parseDate(header) - now : seconds * SECOND;
  return ms > 0 ? Math.min(Math.ceil(ms), DAY) : undefined;
}

/** Every HTTP date is in UTC, even in the old form that names no zone. */
function parseDate(text: string): number {
  return Date.parse(/:\d\d \d{4}$/.test(text) ? `${text} GMT` : text);
}
