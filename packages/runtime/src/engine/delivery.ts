import { toWatchError } from "@watch/core/internal";
import { type Delivery, type Environment, type PingRules, prepareMessage, type Sink } from "@watch/ping";
import {
  attemptDelivery,
  dueDeliveries,
  type Receipt,
  receiptOf,
  withWayToAnswer,
} from "@watch/ping/internal";
import { deliveryDueAt, releasePings } from "../decide/pings.ts";
import { endReceipts, recordDelivery } from "../decide/receipts.ts";
import { findAsk } from "../decide/replies.ts";
import type { Entry } from "../model/journal.ts";
import type { Runbook } from "../model/runbook.ts";
import { environmentOf, type RunOptions } from "../ports/options.ts";
import { IDLE_CLAIMANT } from "../ports/store.ts";
import type { Writer } from "./writer.ts";

/** With more than this in the outbox, a receipt for each message costs less than rewriting the bookkeeping. */
const BURST = 8;

interface Sending {
  /** Ends the sending between two messages. */
  stopping?: AbortSignal | undefined;
  /** Cuts a send short. */
  sending?: AbortSignal | undefined;
  /** The epoch of the sender's claim, where the writer has none. */
  epoch?: number | undefined;
  /** Says whether to try a message. Default: yes. */
  wanted?(delivery: Delivery): boolean;
}

/**
 * Makes one attempt at each message that is due for a sink, and stores each result before the next is sent. It
 * returns early once the pings have changed, since the list may then be out of date.
 */
export async function deliverDue(
  writer: Writer,
  sink: Sink,
  rules: PingRules | undefined,
  env: Environment,
  { stopping, sending, epoch = writer.epoch, wanted }: Sending,
): Promise<void> {
  const { pings } = await takeInReceipts(writer);
  for (const delivery of dueDeliveries(pings, sink.name, writer.clock.now())) {
    if (wanted?.(delivery) === false) continue;
    const { receipt, journal } = await attempt(writer, sink, delivery, rules, { env, signal: sending });
    await record(writer, receipt, journal, epoch);
    const askedToWait = receipt.result.outcome === "retry" && receipt.result.afterMs !== undefined;
    if (askedToWait || stopping?.aborted || writer.book.pings !== pings) break;
  }
  await takeInReceipts(writer);
}

const takeInReceipts = async (writer: Writer) => (await writer.update((book) => ({ book, lazy: true }))).book;

async function attempt(
  writer: Writer,
  sink: Sink,
  delivery: Delivery,
  rules: PingRules | undefined,
  { env, signal }: { env: Environment; signal: AbortSignal | undefined },
): Promise<{ receipt: Receipt; journal: Entry[] }> {
  const { clock } = writer;
  const openAsk = (id: string) => {
    const ask = findAsk(writer.book, id, clock.now());
    return ask?.ended === undefined ? ask : undefined;
  };
  const prepared = prepareMessage(delivery.message, rules ?? {});
  const message = await withWayToAnswer(prepared.message, env, openAsk);
  const result = await attemptDelivery(sink, { ...delivery, message }, { clock, env, signal });
  const about = { id: delivery.message.id, sink: sink.name };
  const entry: Entry =
    result.outcome === "accepted"
      ? { event: "delivered", ...about }
      : { event: "undelivered", ...about, reason: result.reason, final: result.outcome === "refused" };
  const warnings = prepared.warnings.map((reason): Entry => ({ event: "warning", what: about.id, reason }));
  return {
    receipt: receiptOf(delivery, result, clock.now()),
    journal:
      delivery.rewrites && result.outcome === "accepted"
        ? []
        : [entry, ...(delivery.attempts === 0 ? warnings : [])],
  };
}

async function record(writer: Writer, receipt: Receipt, journal: Entry[], epoch: number | undefined) {
  if (await writer.addReceipt(receipt, epoch)) return writer.note(journal);
  const series = writer.book.pings.outbox.length > BURST ? await writer.beginReceipts() : undefined;
  // Kept even if the commit fails, or a full disk would have the message sent again and again.
  await writer.update((book) => ({ book: recordDelivery(book, receipt, series), journal, keep: true }));
}

/** Tries each due message once, if no process owns the watch. Only an owner sends, so that no message goes twice. */
export async function deliverIfUnowned(
  writer: Writer,
  { sinks, pingRules }: Pick<Runbook, "sinks" | "pingRules">,
  options: Pick<RunOptions, "env" | "signal">,
): Promise<void> {
  const tried = new Set<string>();
  const nameOf = ({ message, sink }: Delivery) => `${message.id} ${sink}`;
  const hasUntried = ({ name }: Sink) =>
    dueDeliveries(writer.book.pings, name, writer.clock.now()).some((one) => !tried.has(nameOf(one)));
  const wanted = (delivery: Delivery) => {
    const untried = !tried.has(nameOf(delivery));
    tried.add(nameOf(delivery));
    return untried;
  };
  const drain = async (sink: Sink, epoch: number) => {
    while (hasUntried(sink))
      await deliverDue(writer, sink, pingRules, environmentOf(options), {
        sending: options.signal,
        epoch,
        wanted,
      });
  };

  do {
    const claim = await writer.store.claim(writer.watch, IDLE_CLAIMANT);
    if ("owner" in claim) return;
    try {
      await writer.refresh();
      await writer.update(releasePings);
      // The claim must outlast every send, even if another has failed to be recorded.
      const drained = await Promise.allSettled(sinks.map((sink) => drain(sink, claim.epoch)));
      for (const one of drained) if (one.status === "rejected") throw one.reason;
      await writer.update(endReceipts);
    } finally {
      await claim.release();
    }
    // A process that found the watch claimed has left its message to us.
    await writer.refresh();
  } while (sinks.some(hasUntried));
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
