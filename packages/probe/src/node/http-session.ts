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

interface Known {
  replies: Reply[];
  body: Body;
}

interface Poll extends Connection {
  now: number;
  onWait(until: number): void;
}

/** Repeats one request, waiting when the server asks, and reusing the parsed body while it is unchanged. */
export class Session {
  #agent: Dispatcher | undefined;
  #last: Known | undefined;
  /** A wait that the server asked for, and what every poll gives until it ends. */
  #wait: { from: number; until: number; outcome: Promise<Fetched> } | undefined;

  constructor(
    private readonly request: Request,
    private readonly hide?: Hide,
    private readonly pageLimit?: number,
  ) {}

  ask(now: number, onCutoff: OnCutoff): Promise<Fetched> {
    const wait = this.#wait;
    // A wait that began in the future means that the clock has gone back, and it holds nothing up.
    if (wait && wait.from <= now && now < wait.until)
      return wait.outcome.then((fetched) => ({ ...fetched, reused: true }));
    this.#wait = undefined;
    const outcome = this.#fetchAll(now, onCutoff, (until) => {
      this.#wait = { from: now, until, outcome };
    });
    return outcome;
  }

  async #fetchAll(now: number, onCutoff: OnCutoff, onWait: Poll["onWait"]): Promise<Fetched> {
    const { request } = this;
    const known = this.#last;
    const before = known?.replies[0];
    this.#agent ??= await currentAgent();
    const poll = { agent: this.#agent, now, onCutoff, onWait, keepAlive: mayKeepAlive(request.origin, now) };
    const reply = heed(await this.#send(request, poll, before), poll);
    // An object that lives until the next poll is costly to garbage-collect, so the old reply is kept if the new
    // one is the same.
    if (
      known &&
      before &&
      this.pageLimit === undefined &&
      sameBody(before, reply) &&
      sameVersion(before, reply)
    ) {
      this.#last = known;
      return { reply, body: known.body, at: now };
    }
    return { reply, body: await this.#bodyOf(reply, poll, known), at: now };
  }

  /** Reads the pages that follow, and remembers them all. */
  async #bodyOf(first: Reply, poll: Poll, known: Known | undefined): Promise<Body> {
    const { request, hide, pageLimit } = this;
    let replies = [first];
    if (pageLimit !== undefined) {
      // After a failure no link is trusted: a 304 could go on pointing at a page that is gone.
      this.#last = undefined;
      replies = await followPages(request, first, pageLimit, async (page, index) =>
        heed(await this.#send(page, poll, known?.replies[index]), poll),
      );
    }
    const unchanged = known && allMatch(known.replies, replies, sameBody);
    const body = unchanged ? known.body : await bodyOfAll(first, replies, hide);
    this.#last = unchanged && allMatch(known.replies, replies, sameVersion) ? known : { replies, body };
    return body;
  }

  #send(page: Request, poll: Poll, known: Reply | undefined): Promise<Reply> {
    // A 304 need not repeat the links, so the last page is read whole, to see whether it has gained a next.
    const trusted = this.pageLimit === undefined || (known && nextLink(known) !== undefined);
    return limitConcurrency(() => fetchReply(page, poll, trusted ? known : undefined));
  }
}

/** Starts the wait that a reply asks for, and throws if it is a rate limit. */
function heed(reply: Reply, { now, onWait }: Poll): Reply {
  const delay = waitAfter(reply, now);
  if (delay > 0) onWait(now + delay);
  if (!isRateLimit(reply)) return reply;
  const pause = delay > 0 ? ` No request is sent until ${formatTime(now + delay)}.` : "";
  throw new Error(`The server's rate limit is reached (HTTP ${reply.status}).${pause} Poll less often.`);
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
