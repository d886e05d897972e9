import { toWatchError } from "@watch/core/internal";
import {
  type Environment,
  nextDelivery,
  type PingRules,
  prepareMessage,
  recordAttempt,
  type Sink,
} from "@watch/ping";
import { attemptDelivery, withWayToAnswer } from "@watch/ping/internal";
import { deliveryDueAt, releasePings, withPings } from "../decide/pings.ts";
import { findAsk } from "../decide/replies.ts";
import type { Entry } from "../model/journal.ts";
import type { Runbook } from "../model/runbook.ts";
import { environmentOf, type RunOptions } from "../ports/options.ts";
import { IDLE_CLAIMANT } from "../ports/store.ts";
import type { Writer } from "./writer.ts";

/** Makes one attempt at the next message for a sink. */
export async function deliverNext(
  writer: Writer,
  sink: Sink,
  rules: PingRules | undefined,
  env: Environment,
  signal?: AbortSignal,
): Promise<void> {
  const delivery = nextDelivery(writer.book.pings, sink.name)?.delivery;
  if (!delivery) return;
  const openAsk = (id: string) => {
    const ask = findAsk(writer.book, id, writer.clock.now());
    return ask?.ended === undefined ? ask : undefined;
  };
  const prepared = prepareMessage(delivery.message, rules ?? {});
  const message = await withWayToAnswer(prepared.message, env, openAsk);
  const result = await attemptDelivery(sink, { ...delivery, message }, { clock: writer.clock, env, signal });
  const about = { id: delivery.message.id, sink: sink.name };
  const entry: Entry =
    result.outcome === "accepted"
      ? { event: "delivered", ...about }
      : { event: "undelivered", ...about, reason: result.reason, final: result.outcome === "refused" };
  const warnings = prepared.warnings.map((reason): Entry => ({ event: "warning", what: about.id, reason }));
  // Kept even if the commit fails, or a full disk would have the message sent again and again.
  await writer.update((book, now) => ({
    book: withPings(book, recordAttempt(book.pings, delivery, result, now)),
    journal:
      delivery.rewrites && result.outcome === "accepted"
        ? []
        : [entry, ...(delivery.attempts === 0 ? warnings : [])],
    keep: true,
  }));
}

/** Tries each due message once, if no process owns the watch. Only an owner sends, so that no message goes twice. */
export async function deliverIfUnowned(
  writer: Writer,
  { sinks, pingRules }: Pick<Runbook, "sinks" | "pingRules">,
  options: Pick<RunOptions, "env" | "signal">,
): Promise<void> {
  const tried = new Set<string>();
  const untried = (sink: Sink) => {
    const next = nextDelivery(writer.book.pings, sink.name);
    const attempt =
      next && next.at <= writer.clock.now() ? `${next.delivery.message.id} ${sink.name}` : undefined;
    return attempt && !tried.has(attempt) ? attempt : undefined;
  };
  const drain = async (sink: Sink) => {
    for (let attempt = untried(sink); attempt; attempt = untried(sink)) {
      tried.add(attempt);
      await deliverNext(writer, sink, pingRules, environmentOf(options), options.signal);
    }
  };

  do {
    const claim = await writer.store.claim(writer.watch, IDLE_CLAIMANT);
    if ("owner" in claim) return;
    try {
      await writer.refresh();
      await writer.update(releasePings);
      // The claim must outlast every send, even if another has failed to be recorded.
      const drained = await Promise.allSettled(sinks.map(drain));
      for (const one of drained) if (one.status === "rejected") throw one.reason;
    } finally {
      await claim.release();
    }
    // A process that found the watch claimed has left its message to us.
    await writer.refresh();
  } while (sinks.some(untried));
}

/** Sends what a pass or an intervention left in the outbox. A sink that this process is not set up for is left to the next owner. */
export async function deliverWhatIsDue(
  writer: Writer,
  { sinks, pingRules }: Pick<Runbook, "sinks" | "pingRules">,
  options: Pick<RunOptions, "env" | "signal" | "onError">,
): Promise<void> {
  const ready = sinks.filter((sink) => {
    if ((deliveryDueAt(writer.book, sink) ?? Number.POSITIVE_INFINITY) > writer.clock.now()) return false;
    try {
      sink.check?.(environmentOf(options));
      return true;
    } catch (thrown) {
      options.onError?.(toWatchError(thrown));
      return false;
    }
  });
  if (ready.length > 0) await deliverIfUnowned(writer, { sinks: ready, pingRules }, options);
}
