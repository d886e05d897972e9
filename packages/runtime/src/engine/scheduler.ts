import type { Clock, WatchError } from "@watch/core";
import { onAbort, SECOND, toWatchError } from "@watch/core/internal";

const LONGEST_PAUSE = 30 * SECOND;

export const QUIET = Symbol("quiet");

/** One kind of work that a watch does: polling, passes, or sending to one sink. */
export interface Task {
  /** When it next has something to do, if ever. */
  dueAt(now: number): number | undefined;
  /** Gives `QUIET` if it has changed no other task's due time, so that the others need not be asked again. */
  run(): Promise<unknown>;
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
    this.#all = tasks.map((task) => ({
      task,
      running: undefined,
      at: undefined,
      failures: 0,
      pausedUntil: 0,
    }));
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
    let busy = false;
    for (const { at, running } of this.#all) {
      if (at !== undefined) nextAt = Math.min(at, nextAt ?? at);
      if (running) busy = true;
    }
    this.#cancelTimer?.();
    this.#cancelTimer = nextAt === undefined ? undefined : this.clock.after(nextAt - now, this.#onTimer);
    if (!busy) this.events.idle(nextAt);
  }

  /** Starts nothing more, and waits for what is running. */
  async close(): Promise<void> {
    this.#closed = true;
    this.#cancelTimer?.();
    await Promise.all(this.#all.map(({ running }) => running));
  }

  #start(progress: Progress): void {
    progress.at = undefined;
    progress.running = progress.task.run().then(
      (outcome) => {
        progress.failures = 0;
        progress.running = undefined;
        this.#pump(outcome === QUIET ? [progress] : this.#all);
      },
      (thrown) => {
        progress.pausedUntil = this.clock.now() + Math.min(LONGEST_PAUSE, SECOND * 2 ** progress.failures++);
        this.events.failed(toWatchError(thrown));
        progress.running = undefined;
        this.pump();
      },
    );
  }
}

/** A task that does not fall due before `startAt`, unless the clock goes back to before the `delay` began. */
export class Delayed implements Task {
  constructor(
    private readonly task: Task,
    private readonly start: { startAt: number; delay: number },
  ) {}

  dueAt(now: number): number | undefined {
    const { startAt, delay } = this.start;
    const at = this.task.dueAt(now);
    return at === undefined || startAt - now > delay ? at : Math.max(at, startAt);
  }

  run(): Promise<unknown> {
    return this.task.run();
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
