import { type Clock, systemClock } from "@watch/core";
import { onAbort, SECOND, tag, toWatchError } from "@watch/core/internal";
import { Owner } from "../engine/owner.ts";
import type { Task } from "../engine/scheduler.ts";
import { nextDueAt } from "../engine/tasks.ts";
import type { OpenWatch } from "../engine/watch.ts";
import type { Runbook } from "../model/runbook.ts";
import type { RunOptions } from "../ports/options.ts";
import type { Store } from "../ports/store.ts";

const RETRY_STORE_AFTER = 2 * SECOND;

/** In milliseconds. The work ends only at a moment when nothing is running. */
export interface WorkTiming {
  /** It goes on while the next thing due is at most this far off. */
  linger: number;
  length: number;
  /** Asks it to end early. */
  drain: AbortSignal;
  /** The store that replies go to. They are listened for until `drain`, and so between one watch's turns too. */
  store?: Store;
}

/** Owns a watch for as long as it is busy, as a fleet's worker does. It gives when the watch is next due, or `null` for never. */
export async function workFor(
  runbook: Runbook,
  options: RunOptions,
  { linger, length, drain, store = options.store }: WorkTiming,
): Promise<number | null> {
  const { clock = systemClock } = options;
  const endsAt = clock.now() + length;
  const owner = new Owner();
  const waiting = new Set<Task>();
  // What the store has not taken yet is only in memory, so the watch is kept until it has.
  const over = () => drain.aborted || (clock.now() >= endsAt && waiting.size === 0);

  const { writer } = await owner.start(runbook, options, {
    listening: { store, until: drain },
    followsCadence: () => !drain.aborted,
    prepare(watch, tasks, onError) {
      takePhase(watch, runbook);
      return tasks.map((task) => waitingForStore(task, waiting, clock, onError));
    },
    idle(nextAt) {
      if (nextAt === undefined || nextAt - clock.now() > linger || over()) void owner.stop();
    },
  });

  const unlisten = onAbort(drain, () => owner.pump());
  const ending = await owner.done.finally(unlisten);
  if (ending.event === "failed") throw ending.error;
  return nextDueAt(writer.book, runbook.sinks, clock.now()) ?? null;
}

/** Tries a store that is away at a steady pace. A task's own pauses grow, and would leave it idle long after the store is back. */
function waitingForStore(task: Task, waiting: Set<Task>, clock: Clock, onError: RunOptions["onError"]): Task {
  let retryAt = 0;
  return {
    dueAt(now) {
      const dueAt = task.dueAt(now);
      if (dueAt === undefined) waiting.delete(task);
      return dueAt === undefined ? undefined : Math.max(dueAt, retryAt);
    },
    async run() {
      waiting.delete(task);
      await task.run().catch((thrown) => {
        const error = toWatchError(thrown);
        if (error.code !== "store-failed") throw error;
        waiting.add(task);
        retryAt = clock.now() + RETRY_STORE_AFTER * (0.5 + Math.random());
        onError?.(error);
      });
    },
  };
}

/** A new watch polls at once, and then on a beat that its name decides, so that watches armed together do not poll together. */
function takePhase({ writer, poller }: Pick<OpenWatch, "writer" | "poller">, { name, every }: Runbook): void {
  if (writer.book.polls > 0 || writer.book.nextPollAt === null || every.kind !== "interval") return;
  poller.triggered = true;
  const nextPollAt = writer.clock.now() + (Number.parseInt(tag(name), 36) % every.ms);
  void writer.update((book) => ({ book: { ...book, nextPollAt }, lazy: true }));
}
