import type { Hide } from "@watch/core/internal";
import { formatTime } from "@watch/core/internal";
import type { Dispatcher } from "undici";
import type { OnCutoff } from "../probe.ts";
import { type Body, bodyOf } from "./http-body.ts";
import { currentAgent, limitConcurrency, mayKeepAlive } from "./http-connections.ts";
import { followPages, joinPages, nextLink } from "./http-pages.ts";
import { type Connection, fetchReply, type Reply, type Request } from "./http-transport.ts";
import { isRateLimit, waitAfter } from "./http-wait.ts";

export interface Fetched {
  /** The first page's. */
  reply: Reply;
  /** Of all the pages. The same object for as long as they are unchanged. */
  body: Body;
  /** When it was fetched. */
  at: number;
  /** Whether the server asked for a wait, so that no request was sent. */
  reused?: true;
}

interface Poll extends Connection {
  now: number;
  onWait(until: number): void;
}

/** Repeats one request, waiting when the server asks, and reusing the parsed body while it is unchanged. */
export function openSession(request: Request, hide: Hide | undefined, pageLimit?: number) {
  let agent: Dispatcher | undefined;
  let last: { replies: Reply[]; body: Body } | undefined;
  /** A wait that the server asked for, and what every poll gives until it ends. */
  let wait: { from: number; until: number; outcome: Promise<Fetched> } | undefined;

  async function send(page: Request, poll: Poll, known?: Reply): Promise<Reply> {
    // A 304 need not repeat the links, so the last page is read whole, to see whether it has gained a next.
    const validator = pageLimit === undefined || (known && nextLink(known) !== undefined) ? known : undefined;
    const reply = await limitConcurrency(() => fetchReply(page, poll, validator));
    const delay = waitAfter(reply, poll.now);
    if (delay > 0) poll.onWait(poll.now + delay);
    if (!isRateLimit(reply)) return reply;
    const pause = delay > 0 ? ` No request is sent until ${formatTime(poll.now + delay)}.` : "";
    throw new Error(`The server's rate limit is reached (HTTP ${reply.status}).${pause} Poll less often.`);
  }

  async function fetchAll(now: number, onCutoff: OnCutoff, onWait: Poll["onWait"]): Promise<Fetched> {
    const known = last;
    agent ??= await currentAgent();
    const poll = { agent, now, onCutoff, onWait, keepAlive: mayKeepAlive(request.origin, now) };
    const reply = await send(request, poll, known?.replies[0]);
    let replies = [reply];
    if (pageLimit !== undefined) {
      // After a failure no link is trusted: a 304 could go on pointing at a page that is gone.
      last = undefined;
      replies = await followPages(request, reply, pageLimit, (page, index) =>
        send(page, poll, known?.replies[index]),
      );
    }
    const unchanged = known && allMatch(known.replies, replies, sameBody);
    const body = unchanged ? known.body : await bodyOfAll(reply, replies, hide);
    // An object that lives until the next poll is costly to garbage-collect, so the old replies are kept if the
    // new ones are the same.
    last = unchanged && allMatch(known.replies, replies, sameVersion) ? known : { replies, body };
    return { reply, body, at: now };
  }

  return async (now: number, onCutoff: OnCutoff): Promise<Fetched> => {
    // A wait that began in the future means that the clock has gone back, and it holds nothing up.
    if (wait && wait.from <= now && now < wait.until) return { ...(await wait.outcome), reused: true };
    wait = undefined;
    const outcome = fetchAll(now, onCutoff, (until) => {
      wait = { from: now, until, outcome };
    });
    return outcome;
  };
}

async function bodyOfAll(first: Reply, replies: Reply[], hide: Hide | undefined): Promise<Body> {
  if (replies.length === 1) return bodyOf(first, hide);
  return joinPages(await Promise.all(replies.map((reply) => bodyOf(reply, hide))));
}

function allMatch(before: Reply[], after: Reply[], same: (a: Reply, b: Reply) => boolean): boolean {
  return before.length === after.length && before.every((a, at) => after[at] && same(a, after[at]));
}

function sameBody(a: Reply, b: Reply): boolean {
  return (
    a.status === b.status &&
    a.headers["content-type"] === b.headers["content-type"] &&
    a.bytes.equals(b.bytes)
  );
}

function sameVersion(a: Reply, b: Reply): boolean {
  const samePlace = a.origin === b.origin && a.path === b.path;
  return samePlace && a.headers.etag === b.headers.etag && a.headers.link === b.headers.link;
}
