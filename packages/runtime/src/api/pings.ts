import { type Duration, type Instant, orThrow, parseDuration, type WatchError } from "@watch/core";
import { secretHider } from "@watch/core/internal";
import {
  type AnswerDraft,
  acknowledge,
  mute,
  type PingDecision,
  type PingDraft,
  type PingKey,
  type Pings,
  type ReportDraft,
  type ResolveOptions,
  retryRefused,
} from "@watch/ping";
import type { Result } from "neverthrow";
import { takeAnswer } from "../decide/approvals.ts";
import {
  applyPings,
  decidePing,
  type PingRequest,
  requestWithoutSecrets,
  withPings,
} from "../decide/pings.ts";
import { deliverIfUnowned } from "../engine/delivery.ts";
import { editWatch } from "../engine/watch.ts";
import type { Writer } from "../engine/writer.ts";
import type { Runbook } from "../model/runbook.ts";
import { environmentOf, type RunOptions } from "../ports/options.ts";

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
  return editWatch(runbook, options, ({ writer }) =>
    change(writer, (pings, now) => orThrow(acknowledge(pings, ping, by, now))),
  );
}

/** Holds new pings, all or by `key`, for a time. `"0s"` lifts the mute. */
export function mutePings(
  runbook: Runbook,
  wish: { key?: string | undefined; from?: Instant | undefined; for: Duration },
  options: RunOptions,
): Done {
  return editWatch(runbook, options, async ({ writer }) => {
    const length = orThrow(parseDuration(wish.for));
    await change(writer, (pings, now) => mute(pings, { ...wish, until: +(wish.from ?? now) + length }, now));
    await deliverIfUnowned(writer, runbook, options);
  });
}

/** Queues again what sinks refused for good, as after a wrong URL has been corrected. */
export function retryPings(runbook: Runbook, options: RunOptions): Done {
  return editWatch(runbook, options, async ({ writer }) => {
    await change(writer, retryRefused);
    await deliverIfUnowned(writer, runbook, options);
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

function requestPing(runbook: Runbook, asked: PingRequest, options: RunOptions): Done<SentPing> {
  return editWatch(runbook, options, async ({ writer }) => {
    const request = requestWithoutSecrets(asked, secretHider(options.env));
    for (const sink of runbook.sinks) sink.check?.(environmentOf(options));
    const { decided } = await writer.update((book, now) => ({
      decided: orThrow(decidePing(book, request, now, runbook.pingRules)),
      ...applyPings(book, [request], now),
    }));
    await deliverIfUnowned(writer, runbook, options);
    const { reason, id, warnings, message } = decided;
    const waiting = writer.book.pings.outbox.filter(({ message: queued }) =>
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

async function change(writer: Writer, next: (pings: Pings, now: number) => Pings): Promise<void> {
  await writer.update((book, now) => ({ book: withPings(book, next(book.pings, now)) }));
}
