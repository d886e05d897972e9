import { MINUTE } from "@watch/core/internal";
import type { Sink } from "@watch/ping";
import { approvalsDueAt, reviewApprovals } from "../decide/approvals.ts";
import { passDueAt } from "../decide/pass.ts";
import { deliveryDueAt, releaseDueAt, releasePings } from "../decide/pings.ts";
import { extraPollAt } from "../decide/poll.ts";
import { endReceipts, isBurstOver } from "../decide/receipts.ts";
import { syncDueAt } from "../decide/reconcile.ts";
import { awaitsReply } from "../decide/replies.ts";
import type { Bookkeeping } from "../model/bookkeeping.ts";
import type { Runbook } from "../model/runbook.ts";
import { environmentOf, type RunOptions } from "../ports/options.ts";
import { deliverDue } from "./delivery.ts";
import { runPass } from "./handler.ts";
import { syncLedger } from "./ledger.ts";
import { fetchReplies } from "./replies.ts";
import type { Task } from "./scheduler.ts";
import type { OpenWatch } from "./watch.ts";

interface Signals {
  /** Aborted when the watch stops. */
  stopping: AbortSignal;
  /** Cuts a send short. A clean stop does not, or the message would be sent twice. */
  sending?: AbortSignal | undefined;
}

/** All that an owner does, as tasks that never wait for each other. `pollDueAt` is when its cadence next calls for a poll. */
export function tasksOf(
  watch: OpenWatch,
  runbook: Runbook,
  options: RunOptions,
  pollDueAt: () => number | null,
  { stopping, sending }: Signals,
): Task[] {
  const { writer, poller } = watch;
  let beaten = false;
  return [
    {
      dueAt(now) {
        if (writer.book.gate.ended) return undefined;
        const [usual, extra] = [pollDueAt() ?? undefined, extraPollAt(writer.book)];
        return poller.triggered ? now : extra === undefined ? usual : Math.min(extra, usual ?? extra);
      },
      run: () => poller.poll(),
    },
    {
      dueAt: () => passDueAt(writer.book),
      async run() {
        beaten = (await runPass(watch, runbook, options, stopping)) || beaten;
      },
    },
    { dueAt: () => syncDueAt(writer.book), run: async () => void (await syncLedger(writer, runbook)) },
    {
      dueAt: (now) => releaseDueAt(writer.book, now),
      run: async () => void (await writer.update(releasePings)),
    },
    {
      dueAt: () => approvalsDueAt(writer.book),
      run: async () => void (await writer.update(reviewApprovals)),
    },
    ...runbook.sinks.map((sink) => ({
      dueAt: () => deliveryDueAt(writer.book, sink),
      run: () => deliverDue(writer, sink, runbook.pingRules, environmentOf(options), { stopping, sending }),
    })),
    {
      dueAt: (now) => (isBurstOver(writer.book, runbook.sinks, now) ? now : undefined),
      run: async () => void (await writer.update(endReceipts)),
    },
    {
      dueAt: (now) => (beaten && runbook.afterHeartbeat ? now : undefined),
      run() {
        beaten = false;
        return poller.afterHeartbeat();
      },
    },
  ];
}

/** For a run that does not stay: fetches, once, the replies that each service is holding for an open ask. */
export function replyTasks(
  { writer }: OpenWatch,
  sinks: readonly Sink[],
  options: RunOptions,
  signal: AbortSignal,
): Task[] {
  return sinks.map((sink) => {
    let due = sink.answerChannel !== undefined && awaitsReply(writer.book, sink.name, writer.clock.now());
    return {
      dueAt: (now) => (due ? now : undefined),
      async run() {
        due = false;
        await fetchReplies(sink, { ...options }, signal);
        await writer.refresh();
      },
    };
  });
}

/** Telegram drops a press that nobody has fetched after 150 seconds. */
const FETCH_REPLIES_EVERY = MINUTE;

/** When a watch next has anything to do, or `undefined` if it never will. */
export function nextDueAt(book: Bookkeeping, sinks: readonly Sink[], now: number): number | undefined {
  const times = [
    book.nextPollAt,
    extraPollAt(book),
    passDueAt(book),
    syncDueAt(book),
    approvalsDueAt(book),
    releaseDueAt(book, now),
    ...sinks.map((sink) => deliveryDueAt(book, sink)),
    sinks.some(({ name, answerChannel }) => answerChannel && awaitsReply(book, name, now))
      ? now + FETCH_REPLIES_EVERY
      : undefined,
  ];
  const due = times.filter((at) => typeof at === "number");
  return due.length === 0 || book.end?.event === "gone" ? undefined : Math.min(...due);
}
