import { systemClock, type WatchError } from "@watch/core";
import { onAbort, SECOND, tag, toWatchError } from "@watch/core/internal";
import type { Runbook } from "../runbook/runbook.ts";
import type { Lane } from "./lanes.ts";
import { Owner } from "./owner.ts";
import type { Run, RunOptions } from "./run.ts";
import { nextDueAt, workOf } from "./work.ts";

const RETRY_STORE_AFTER = 2 * SECOND;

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
  const owner = new Owner();
  const waiting = new Set<Lane>();
  // What the store has not taken yet is only in memory, so the shift stays for it.
  const over = () => drain.aborted || (clock.now() >= endsAt && waiting.size === 0);

  const lanes = (run: Run) => {
    takePhase(run);
    const pollDueAt = () => (drain.aborted ? undefined : (run.books.book.nextPollAt ?? undefined));
    return workOf(run, pollDueAt).map((lane) => waitingForStore(lane, run, waiting));
  };
  const idle = (nextAt: number | undefined) => {
    if (nextAt === undefined || nextAt - clock.now() > linger || over()) void owner.stop();
  };
  const failed = (error: WatchError, run: Run) => run.options.onError?.(error);
  const { books } = await owner.start(runbook, options, { lanes, idle, failed });

  const unlisten = onAbort(drain, () => owner.pump());
  const ending = await owner.done.finally(unlisten);
  if (ending.event === "failed") throw ending.error;
  return nextDueAt(books.book, runbook, clock.now()) ?? null;
}

/** Tries a store that is away at a steady pace. A lane's own pauses grow, and would leave it idle long after the store is back. */
function waitingForStore(lane: Lane, { clock, options }: Run, waiting: Set<Lane>): Lane {
  let retryAt = 0;
  return {
    dueAt(now) {
      const dueAt = lane.dueAt(now);
      if (dueAt === undefined) waiting.delete(lane);
      return dueAt === undefined ? undefined : Math.max(dueAt, retryAt);
    },
    async run() {
      waiting.delete(lane);
      await lane.run().catch((thrown) => {
        const error = toWatchError(thrown);
        if (error.code !== "store-failed") throw error;
        waiting.add(lane);
        retryAt = clock.now() + RETRY_STORE_AFTER * (0.5 + Math.random());
        options.onError?.(error);
      });
    },
  };
}

/** A new watch polls at once, and then on a beat that its name decides, so that watches armed together do not poll together. */
function takePhase({ books, poller, clock, runbook: { name, every } }: Run): void {
  if (books.book.polls > 0 || books.book.nextPollAt === null || every.kind !== "interval") return;
  poller.triggered = true;
  const nextPollAt = clock.now() + (Number.parseInt(tag(name), 36) % every.ms);
  void books.update((book) => ({ book: { ...book, nextPollAt }, lazy: true }));
}
