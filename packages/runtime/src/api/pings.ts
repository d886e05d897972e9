import { type Duration, type Instant, orThrow, parseDuration, type WatchError } from "@watch/core";
import {
  type AnswerDraft,
  acknowledge,
  mute,
  nextDelivery,
  type PingDecision,
  type PingDraft,
  type PingKey,
  type Pings,
  type ReportDraft,
  type ResolveOptions,
  retryRefused,
  type Sink,
} from "@watch/ping";
import type { Result } from "neverthrow";
import {
  applyPings,
  decidePing,
  type PingRequest,
  releasePings,
  takeAnswer,
  withPings,
} from "../decide/pings.ts";
import { deliverNext } from "../engine/delivery.ts";
import { editWatch, type Run } from "../engine/watch.ts";
import type { Runbook } from "../model/runbook.ts";
import { environmentOf, type RunOptions } from "../ports/options.ts";
import { IDLE_CLAIMANT } from "../ports/store.ts";

/** What can be done to a watch's pings from any process, whether or not the watch is running. */

type Done<Value = void> = Promise<Result<Value, WatchError>>;

/** Answers an ask. The watch's owner, or its next `tick`, wakes for it. */
export function answerPing(runbook: Runbook, pingId: string, reply: AnswerDraft, options: RunOptions): Done {
  return editWatch(runbook, options, async ({ writer }) => {
    await writer.update((book, now) => takeAnswer(book, pingId, reply, now));
  });
}

/** Stops the reminders of a ping, named by its id or its key. */
export function acknowledgePing(runbook: Runbook, ping: string, by: string, options: RunOptions): Done {
  return editWatch(runbook, options, (run) =>
    change(run, (pings, now) => orThrow(acknowledge(pings, ping, by, now))),
  );
}

/** Holds new pings, all or by `key`, for a time. `"0s"` lifts the mute. */
export function mutePings(
  runbook: Runbook,
  wish: { key?: string | undefined; from?: Instant | undefined; for: Duration },
  options: RunOptions,
): Done {
  return editWatch(runbook, options, async (run) => {
    const length = orThrow(parseDuration(wish.for));
    await change(run, (pings, now) => mute(pings, { ...wish, until: +(wish.from ?? now) + length }, now));
    await deliverIfUnowned(run);
  });
}

/** Queues again what sinks refused for good, as after a wrong URL has been corrected. */
export function retryPings(runbook: Runbook, options: RunOptions): Done {
  return editWatch(runbook, options, async (run) => {
    await change(run, retryRefused);
    await deliverIfUnowned(run);
  });
}

export interface SentPing extends Pick<PingDecision, "reason" | "id" | "warnings"> {
  /** Whether a message was put in the outbox. */
  queued: boolean;
  /** The sinks that have not accepted it yet. */
  undelivered: { sink: string; error: string | null }[];
}

/**
 * Pings from outside a pass, unless the key is open already. If the watch is running, its owner delivers
 * the message. Otherwise this makes one attempt, and leaves a failure in the outbox for the next run.
 *
 * @example sendPing(deploy, { key: "failed", report: "The deploy failed.", evidence }, { store })
 */
export function sendPing(runbook: Runbook, draft: PingDraft, options: RunOptions): Done<SentPing> {
  return requestPing(runbook, { type: "raise", draft }, options);
}

/** Sends a report that opens no condition. It is delivered as by `sendPing`. */
export function sendNotice(runbook: Runbook, draft: ReportDraft, options: RunOptions): Done<SentPing> {
  return requestPing(runbook, { type: "notify", draft }, options);
}

/** Closes a condition. One that was announced gets a recovery notice, unless it is `silent`. */
export function resolvePing(
  runbook: Runbook,
  { key, silent, note }: { key: PingKey } & Pick<ResolveOptions, "silent" | "note">,
  options: RunOptions,
): Done<SentPing> {
  return requestPing(runbook, { type: "resolve", key, options: { silent, note } }, options);
}

function requestPing(runbook: Runbook, request: PingRequest, options: RunOptions): Done<SentPing> {
  return editWatch(runbook, options, async (run) => {
    for (const sink of runbook.sinks) sink.check?.(environmentOf(options));
    const { decided } = await run.writer.update((book, now) => ({
      decided: orThrow(decidePing(book, request, now)),
      ...applyPings(book, [request], now),
    }));
    await deliverIfUnowned(run);
    const { reason, id, warnings, message } = decided;
    const waiting = run.writer.book.pings.outbox.filter(({ message: queued }) =>
      (queued.items ?? [queued]).some((one) => one.id === (message?.id ?? id)),
    );
    return {
      reason,
      id,
      warnings,
      queued: message !== undefined,
      undelivered: waiting.map(({ sink, error = null }) => ({ sink, error })),
    };
  });
}

async function change({ writer }: Run, next: (pings: Pings, now: number) => Pings): Promise<void> {
  await writer.update((book, now) => ({ book: withPings(book, next(book.pings, now)) }));
}

/** Only an owner sends, so that no message goes twice. No message is tried twice in one editWatch. */
async function deliverIfUnowned(run: Run): Promise<void> {
  const { writer, runbook, clock, options } = run;
  const tried = new Set<string>();
  const untried = (sink: Sink) => {
    const next = nextDelivery(writer.book.pings, sink.name);
    const attempt = next && next.at <= clock.now() ? `${next.delivery.message.id} ${sink.name}` : undefined;
    return attempt && !tried.has(attempt) ? attempt : undefined;
  };
  const drain = async (sink: Sink) => {
    for (let attempt = untried(sink); attempt; attempt = untried(sink)) {
      tried.add(attempt);
      await deliverNext(run, sink, run.signal);
    }
  };

  do {
    const claim = await options.store.claim(runbook.name, IDLE_CLAIMANT);
    if ("owner" in claim) return;
    try {
      await writer.refresh();
      await writer.update(releasePings);
      // The claim must outlast every send, even if another has failed to be recorded.
      const drained = await Promise.allSettled(runbook.sinks.map(drain));
      for (const one of drained) if (one.status === "rejected") throw one.reason;
    } finally {
      await claim.release();
    }
    // A visitor that found the watch claimed has left its message to us.
    await writer.refresh();
  } while (runbook.sinks.some(untried));
}
