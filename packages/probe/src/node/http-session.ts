import { HOUR, SECOND } from "@watch/core/internal";
import type { Dispatcher } from "undici";
import type { OnCutoff } from "../poll-context.ts";
import { type Content, toContent, toText } from "./content.ts";
import { currentAgent } from "./http-agent.ts";
import { fetchReply, type Reply, type Request } from "./http-transport.ts";
import { mayKeepAlive } from "./kept-origins.ts";
import { type Hide, hideInContent } from "./secrets.ts";
import { inTurn } from "./turnstile.ts";

export interface Fetched {
  reply: Reply;
  /** Free of the request's secrets. The same object for as long as the body is unchanged. */
  content: Content;
}

/** Asks one request again and again, with no more work for either side than it needs. */
export function openSession(request: Request, hide: Hide | undefined) {
  let agent: Dispatcher | undefined;
  let last: (Fetched & { at: number; until: number }) | undefined;

  return async (now: number, onCutoff: OnCutoff): Promise<Fetched> => {
    const known = last;
    // A wait that began in the future means that the clock has gone back, and it holds nothing up.
    if (known && known.at <= now && now < known.until) return known;
    agent ??= await currentAgent();
    const line = { agent, onCutoff, keepAlive: mayKeepAlive(request.origin, now) };
    const reply = await inTurn(() => fetchReply(request, line, known?.reply));
    const content = known && sameBody(known.reply, reply) ? known.content : contentOf(reply, hide);
    const fetched = { reply, content, at: now, until: now + retryDelay(reply, now) };
    // Whatever is kept until the next poll is costly to collect, so a reply that says nothing new is not.
    if (content !== known?.content || fetched.until > now || !sameVersion(known.reply, reply)) last = fetched;
    return fetched;
  };
}

function sameBody(a: Reply, b: Reply): boolean {
  return a.headers["content-type"] === b.headers["content-type"] && a.bytes.equals(b.bytes);
}

function sameVersion(a: Reply, b: Reply): boolean {
  return a.status === b.status && a.path === b.path && a.headers.etag === b.headers.etag;
}

function contentOf({ headers, bytes }: Reply, hide: Hide | undefined): Content {
  const type = headers["content-type"] ?? "";
  const charset = /charset\s*=\s*["']?([\w.:-]+)/i.exec(type)?.[1];
  const content = toContent(toText(bytes, charset), /[/+]json\s*(;|$)/i.test(type));
  return hide ? hideInContent(content, hide) : content;
}

/** A date is measured against the server's own clock, where it gives one. */
function retryDelay({ status, headers }: Reply, now: number): number {
  const asked = headers["retry-after"]?.trim();
  if (!asked || (status !== 429 && status !== 503)) return 0;
  const delay = /^\d+(\.\d+)?$/.test(asked)
    ? Number(asked) * SECOND
    : parseDate(asked) - (parseDate(headers.date ?? "") || now);
  return delay > 0 ? Math.min(delay, HOUR) : 0;
}

/** Every HTTP date is in UTC, even in the old form that names no zone. */
function parseDate(text: string): number {
  return Date.parse(/:\d\d \d{4}$/.test(text) ? `${text} GMT` : text);
}
