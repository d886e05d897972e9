import type { Bookkeeping } from "../books/bookkeeping.ts";
import { syncDueAt, syncLedger } from "../ledger/ledger-sync.ts";
import { passDueAt, runPass } from "../pass/run-pass.ts";
import { deliverNext, deliveryDueAt, releaseDueAt } from "../pings/delivery.ts";
import { releasePings } from "../pings/pinging.ts";
import type { Runbook } from "../runbook/runbook.ts";
import type { Lane } from "./lanes.ts";
import { pollProbe } from "./poll-probe.ts";
import type { Run } from "./run.ts";

/** All that a watch does, as lanes that never wait for each other. `pollDueAt` is the caller's, as it differs for `tick`. */
export function workOf(
  run: Run,
  pollDueAt: (now: number) => number | undefined,
  sendSignal?: AbortSignal,
): Lane[] {
  const { books, poller, runbook } = run;
  const { afterHeartbeat } = runbook;
  let beaten = false;
  const lanes: Lane[] = [
    {
      dueAt: (now) => (books.book.gate.ended ? undefined : poller.triggered ? now : pollDueAt(now)),
      run: () => poller.poll(run),
    },
    {
      dueAt: () => passDueAt(books.book),
      async run() {
        beaten = (await runPass(run)).beat || beaten;
      },
    },
    { dueAt: () => syncDueAt(books.book), run: async () => void (await syncLedger(run)) },
    {
      dueAt: (now) => releaseDueAt(books.book, now),
      run: async () => void (await books.update(releasePings)),
    },
    ...runbook.sinks.map((sink) => ({
      dueAt: () => deliveryDueAt(books.book, sink),
      run: () => deliverNext(run, sink, sendSignal),
    })),
  ];
  if (!afterHeartbeat) return lanes;

  const callOut = async () => {
    beaten = false;
    const reading = await pollProbe(run, afterHeartbeat);
    const error = !reading.measured
      ? reading.error
      : (reading.status ?? 0) >= 400
        ? `It answered ${reading.status}.`
        : undefined;
    if (error)
      await books.note([
        { event: "poll-failed", wake: false, at: reading.at, check: "afterHeartbeat", error },
      ]);
  };
  return [...lanes, { dueAt: (now) => (beaten ? now : undefined), run: callOut }];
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
