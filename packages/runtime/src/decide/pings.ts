import type { WatchError } from "@watch/core";
import { clip, type Hide, hideIn } from "@watch/core/internal";
import {
  type Answer,
  type Message,
  nextDelivery,
  nextReleaseAt,
  notify,
  type PingDecision,
  type PingDraft,
  type PingKey,
  type PingRules,
  type Pings,
  type ReportDraft,
  type ResolveOptions,
  raise,
  release,
  resolve,
  type Sink,
} from "@watch/ping";
import type { Result } from "neverthrow";
import { type Bookkeeping, type Decision, withEdits } from "../model/bookkeeping.ts";
import { describeAction } from "../model/intervention.ts";
import type { Entry, Wake } from "../model/journal.ts";
import type { OpenPing } from "../model/pass.ts";
import { pingEdits } from "./ping-lines.ts";

/** Something asked of the pings, kept as data so that it can be decided again at the commit. */
export type PingRequest = { at?: number } & (
  | { type: "raise"; draft: PingDraft }
  | { type: "notify"; draft: ReportDraft }
  | { type: "resolve"; key: PingKey; options?: ResolveOptions | undefined }
);

const OWN = Symbol.for("watch.ownPing");

/** Marks a draft that the chassis itself gives to `pass.ping`. Nobody could reword it, so no rule refuses it. */
export const ownPing = <Draft extends PingDraft>(draft: Draft): Draft => ({ ...draft, [OWN]: true });

export const isOwnPing = (request: PingRequest) => "draft" in request && OWN in request.draft;

/** `rules` are given where a caller can be told of a refusal. The watch's own pings meet the guards as they are sent. */
export function decidePing(
  { pings, gap, interventions }: Pick<Bookkeeping, "pings" | "gap" | "interventions">,
  request: PingRequest,
  now: number,
  rules?: PingRules,
): Result<PingDecision, WatchError> {
  const { at = now } = request;
  switch (request.type) {
    case "raise":
      return raise(pings, request.draft, at, rules);
    case "notify":
      return notify(pings, request.draft, at, rules);
    case "resolve": {
      const unobserved = gap ? { from: gap.from, to: gap.to } : undefined;
      const done = interventions.map((one) => ({
        at: one.at,
        what: describeAction(one),
        outcome: one.state === "done" || one.state === "failed" ? one.state : "outcome unknown",
      }));
      return resolve(pings, request.key, at, { unobserved, done, ...request.options });
    }
  }
}

/** Takes the next state of the pings, and keeps their ledger lines in step. */
export function withPings(book: Bookkeeping, pings: Pings): Bookkeeping {
  return pings === book.pings ? book : withEdits({ ...book, pings }, pingEdits(book.pings, pings));
}

export function applyPings(
  book: Bookkeeping,
  requests: readonly PingRequest[],
  now: number,
): { book: Bookkeeping; journal: Entry[]; issued: string[] } {
  const journal: Entry[] = [];
  const issued: string[] = [];
  const during = book.lease && book.lease.holder !== "process" ? book.wake?.id : undefined;
  let { pings } = book;
  for (const request of requests) {
    const decided = decidePing({ ...book, pings }, request, now).unwrapOr(undefined);
    if (decided && decided.pings.issued > pings.issued) issued.push(decided.message?.id ?? decided.id ?? "");
    pings = decided?.pings ?? pings;
    if (decided?.message) journal.push({ ...pingEntry(decided.message), ...(during && { during }) });
    for (const reason of decided?.warnings ?? [])
      journal.push({ event: "warning", what: decided?.id ?? "ping", reason });
  }
  return { book: withPings(book, pings), journal, issued };
}

function pingEntry({ id, key, type, body }: Message): Extract<Entry, { event: "ping" }> {
  return { event: "ping", id, key, type, text: clip(body, 500) };
}

/** A watch that has ended still sends what it held, but reminds of nothing. */
function releasable({ end, pings }: Bookkeeping): Pings {
  return end ? { ...pings, policy: { ...pings.policy, remindEvery: undefined } } : pings;
}

/** Sends what a mute, a group wait or a parent no longer holds, and the reminders that are due. */
export function releasePings(book: Bookkeeping, now: number): Decision {
  const { pings, messages } = release(releasable(book), now);
  if (messages.length === 0 && pings.outbox === book.pings.outbox) return { book, lazy: true };
  return { book: withPings(book, { ...pings, policy: book.pings.policy }), journal: messages.map(pingEntry) };
}

export function deliveryDueAt({ pings }: Bookkeeping, sink: Sink): number | undefined {
  return nextDelivery(pings, sink.name)?.at;
}

export function releaseDueAt(book: Bookkeeping, now: number): number | undefined {
  return book.end?.event === "gone" ? undefined : nextReleaseAt(releasable(book), now);
}

export function answersIn(wake: Wake | undefined): Answer[] {
  return wake?.reasons.flatMap((reason) => (reason.event === "answer" ? [reason.answer] : [])) ?? [];
}

export function openPingsOf({ incidents }: Pings, now: number): OpenPing[] {
  return incidents.map(({ message, answer = null }) => ({
    key: message.key,
    id: message.id,
    message: structuredClone(message),
    answer,
    expired: !answer && Date.parse(message.expiresAt ?? "") <= now,
  }));
}

/** A request as it may be stored and sent. What names a ping, or an answer to it, stays. */
export function requestWithoutSecrets(request: PingRequest, hide: Hide): PingRequest {
  const names = ["type", "key", "parent", "severity", "expiresIn", "at", "raw", "fingerprint"];
  return hideIn(request, hide, request.type === "raise" ? [...names, "options"] : names);
}
