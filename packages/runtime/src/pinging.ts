import type { WatchError } from "@watch/core";
import { clip } from "@watch/core/internal";
import {
  notify,
  type PingDecision,
  type PingDraft,
  type PingKey,
  type Pings,
  type ReportDraft,
  type ResolveOptions,
  raise,
  resolve,
} from "@watch/ping";
import type { Result } from "neverthrow";
import type { Bookkeeping } from "./bookkeeping.ts";
import type { Entry } from "./journal.ts";

/** Something asked of the pings, kept as data so that it can be decided again at the commit. */
export type PingRequest =
  | { type: "raise"; draft: PingDraft }
  | { type: "notify"; draft: ReportDraft }
  | { type: "resolve"; key: PingKey; options?: ResolveOptions | undefined };

export function decidePing(
  pings: Pings,
  request: PingRequest,
  now: number,
): Result<PingDecision, WatchError> {
  switch (request.type) {
    case "raise":
      return raise(pings, request.draft, now);
    case "notify":
      return notify(pings, request.draft, now);
    case "resolve":
      return resolve(pings, request.key, now, request.options);
  }
}

export function applyPings(
  book: Bookkeeping,
  requests: readonly PingRequest[],
  now: number,
): { book: Bookkeeping; journal: Entry[] } {
  const journal: Entry[] = [];
  let { pings } = book;
  for (const request of requests) {
    const decided = decidePing(pings, request, now).unwrapOr(undefined);
    pings = decided?.pings ?? pings;
    if (!decided?.message) continue;
    const { id, key, type, body } = decided.message;
    journal.push({ event: "ping", id, key, type, text: clip(body, 500) });
  }
  return { book: pings === book.pings ? book : { ...book, pings }, journal };
}
