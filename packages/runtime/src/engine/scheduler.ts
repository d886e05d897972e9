import type { Clock, WatchError } from "@watch/core";
import { onAbort, SECOND, toWatchError } from "@watch/core/internal";

const LONGEST_PAUSE = 30 * SECOND;

/** One kind of work that a watch does: polling, passes, or sending to one sink. */
export interface Task {
  /** When it next has something to do, if ever. */
  dueAt(now: number): number | undefined;
  run(): Promise<void>;
}

interface Progress {
  task: Task;
  running: Promise<void> | undefined;
  /** When it was last found to be due. */
  at: number | undefined;
  failures: number;
  pausedUntil: number;
}

export interface SchedulerEvents {
  /** A task threw. It is tried again after a pause. */
  failed(error: WatchError): void;
  /** Nothing is running, and nothing is due before `nextAt`. */
  idle(nextAt: number | undefined): void;
}

/** Runs each task whenever it is due, one run of it at a time, and never lets one wait for another. */
export class Scheduler {
  readonly #all: Progress[];
  #cancelTimer: (() => void) | undefined;
  #closed = false;

  constructor(
    tasks: readonly Task[],
    private readonly clock: Clock,
    private readonly events: SchedulerEvents,
  ) {
    this.#all = tasks.map((task) => ({ task, running: undefined, at: undefined, failures: 0, pausedUntil: 0 }));
  }

  /** Starts what is due. Call it whenever a due time may have changed. */
  readonly pump = (): void => this.#pump(this.#all);

  /** Nothing has changed since the timer was set, so only the tasks that it was set for are asked again. */
  readonly #onTimer = (): void => {
    const now = this.clock.now();
    const due = this.#all.filter(({ at }) => at !== undefined && at <= now);
    this.#pump(due.length > 0 ? due : this.#all);
  };

  #pump(asked: readonly Progress[]): void {
    if (this.#closed) return;
    const now = this.clock.now();
    for (const progress of asked) {
      const dueAt = progress.running ? undefined : progress.task.dueAt(now);
      const pausedUntil = progress.pausedUntil > now + LONGEST_PAUSE ? 0 : progress.pausedUntil;
      progress.at = dueAt === undefined ? undefined : Math.max(dueAt, pausedUntil);
      if (progress.at !== undefined && progress.at <= now) this.#start(progress);
    }
    let nextAt: number | undefined;
    for (const { at } of this.#all) if (at !== undefined) nextAt = Math.min(at, nextAt ?? at);
    this.#cancelTimer?.();
    this.#cancelTimer = nextAt === undefined ? undefined : this.clock.after(nextAt - now, this.#onTimer);
    if (!this.#all.some(({ running }) => running)) this.events.idle(nextAt);
  }

  /** Starts nothing more, and waits for what is running. */
  async close(): Promise<void> {
    this.#closed = true;
    this.#cancelTimer?.();
    await Promise.all(this.#all.map(({ running }) => running));
  }

  #start(progress: Progress): void {
    progress.at = undefined;
    const finish = () => {
      progress.running = undefined;
      this.pump();
    };
    progress.running = progress.task.run().then(
      () => {
        progress.failures = 0;
        finish();
      },
      (thrown) => {
        progress.pausedUntil = this.clock.now() + Math.min(LONGEST_PAUSE, SECOND * 2 ** progress.failures++);
        this.events.failed(toWatchError(thrown));
        finish();
      },
    );
  }
}

/** Waits for `ms`, or until the signal aborts. */
export function pause(clock: Clock, ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const resume = () => {
      cancel();
      unlisten();
      resolve();
    };
    const cancel = clock.after(ms, resume);
    const unlisten = onAbort(signal, resume);
  });
}
