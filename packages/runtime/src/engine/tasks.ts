import { deliveryDueAt, releaseDueAt, releasePings } from "../decide/pings.ts";
import { syncDueAt } from "../decide/reconcile.ts";
import type { Bookkeeping } from "../model/bookkeeping.ts";
import type { Runbook } from "../model/runbook.ts";
import { deliverNext } from "./delivery.ts";
import { syncLedger } from "./ledger.ts";
import { passDueAt, runPass } from "./pass.ts";
import { pollProbe } from "./poller.ts";
import type { Task } from "./scheduler.ts";
import type { Run } from "./watch.ts";

/** All that a watch does, as tasks that never wait for each other. `pollDueAt` is the caller's, as it differs for `tick`. */
export function tasksOf(
  run: Run,
  pollDueAt: (now: number) => number | undefined,
  sendSignal?: AbortSignal,
): Task[] {
  const { writer, poller, runbook } = run;
  const { afterHeartbeat } = runbook;
  let beaten = false;
  const tasks: Task[] = [
    {
      dueAt: (now) => (writer.book.gate.ended ? undefined : poller.triggered ? now : pollDueAt(now)),
      run: () => poller.poll(run),
    },
    {
      dueAt: () => passDueAt(writer.book),
      async run() {
        beaten = (await runPass(run)).beat || beaten;
      },
    },
    { dueAt: () => syncDueAt(writer.book), run: async () => void (await syncLedger(run)) },
    {
      dueAt: (now) => releaseDueAt(writer.book, now),
      run: async () => void (await writer.update(releasePings)),
    },
    ...runbook.sinks.map((sink) => ({
      dueAt: () => deliveryDueAt(writer.book, sink),
      run: () => deliverNext(run, sink, sendSignal),
    })),
  ];
  if (!afterHeartbeat) return tasks;

  const callOut = async () => {
    beaten = false;
    const reading = await pollProbe(run, afterHeartbeat);
    const error = !reading.measured
      ? reading.error
      : (reading.status ?? 0) >= 400
        ? `It answered ${reading.status}.`
        : undefined;
    if (error)
      await writer.note([
        { event: "poll-failed", wake: false, at: reading.at, check: "afterHeartbeat", error },
      ]);
  };
  return [...tasks, { dueAt: (now) => (beaten ? now : undefined), run: callOut }];
}

/** When a watch next has anything to do, or `undefined` if it never will. */
export function nextDueAt(book: Bookkeeping, { sinks }: Runbook, now: number): number | undefined {
  const times = [
    book.nextPollAt,
    passDueAt(book),
    syncDueAt(book),
    releaseDueAt(book, now),
    ...sinks.map((sink) => deliveryDueAt(book, sink)),
  ];
  const due = times.filter((at) => typeof at === "number");
  return due.length === 0 || book.end?.event === "gone" ? undefined : Math.min(...due);
}
