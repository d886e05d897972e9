import { systemClock, type WatchError } from "@watch/core";
import { tag } from "@watch/core/internal";
import { Keeper } from "./keeper.ts";
import type { Run, RunOptions } from "./run.ts";
import type { Runbook } from "./runbook.ts";
import { onAbort } from "./shared-signal.ts";
import { nextDueAt, workOf } from "./work.ts";

/** In milliseconds. A shift ends only at a moment when nothing is running. */
export interface ShiftTiming {
  /** It goes on while the next thing due is at most this far off. */
  linger: number;
  length: number;
  /** Asks it to end early. */
  drain: AbortSignal;
}

/** Owns a watch for a while, between a `tick` and `startWatch`. It gives when the watch is next due, or `null` for never. */
export async function runShift(
  runbook: Runbook,
  options: RunOptions,
  { linger, length, drain }: ShiftTiming,
): Promise<number | null> {
  const { clock = systemClock } = options;
  const endsAt = clock.now() + length;
  const keeper = new Keeper();
  const over = () => drain.aborted || clock.now() >= endsAt;

  const lanes = (run: Run) => {
    takePhase(run);
    return workOf(run, () => (drain.aborted ? undefined : (run.books.book.nextPollAt ?? undefined)));
  };
  const idle = (nextAt: number | undefined) => {
    if (nextAt === undefined || nextAt - clock.now() > linger || over()) void keeper.stop();
  };
  const failed = (error: WatchError, run: Run) => run.options.onError?.(error);
  const { books } = await keeper.start(runbook, options, { lanes, idle, failed });

  const unlisten = onAbort(drain, () => keeper.pump());
  const ending = await keeper.done.finally(unlisten);
  if (ending.event === "failed") throw ending.error;
  return nextDueAt(books.book, runbook, clock.now()) ?? null;
}

/** A new watch polls at once, and then on a beat that its name decides, so that watches armed together do not poll together. */
function takePhase({ books, poller, clock, runbook: { name, every } }: Run): void {
  if (books.book.polls > 0 || books.book.nextPollAt === null || every.kind !== "interval") return;
  poller.triggered = true;
  const nextPollAt = clock.now() + (Number.parseInt(tag(name), 36) % every.ms);
  void books.update((book) => ({ book: { ...book, nextPollAt }, lazy: true }));
}
