import type { Clock } from "./clock.ts";
import { formatDuration } from "./duration.ts";
import { WatchError } from "./error.ts";

interface Limit {
  what: string;
  timeout: number;
  clock: Clock;
  signal?: AbortSignal | undefined;
}

/**
 * Runs work that may never settle. At the timeout, or when `signal` aborts, the work's own signal
 * is aborted and the promise rejects at once, whether or not the work takes notice.
 */
export function within<Value>(
  limit: Limit,
  work: (signal: AbortSignal) => Value | Promise<Value>,
): Promise<Value> {
  return withinLazily(limit, ({ signal }) => work(signal));
}

/** `within` for hot paths: the work gets a `Cutoff`, so no signal is made unless it asks for one. */
export function withinLazily<Value>(
  limit: Limit,
  work: (cutoff: Cutoff) => Value | Promise<Value>,
): Promise<Value> {
  const { what, timeout, clock, signal } = limit;
  return new Promise<Value>((resolve, reject) => {
    const cutoff = new Cutoff();
    const finish = () => {
      cancelTimer();
      unlisten();
    };
    const cut = (error: WatchError) => {
      finish();
      reject(error);
      cutoff.cut(error);
    };
    const stop = () => cut(new WatchError("stopped", `${what} was stopped.`));
    const cancelTimer = clock.after(timeout, () =>
      cut(new WatchError("timeout", `${what} timed out after ${formatDuration(timeout)}.`)),
    );
    const unlisten = onAbort(signal, stop);
    if (signal?.aborted) return stop();
    const settle =
      <Outcome>(end: (outcome: Outcome) => void) =>
      (outcome: Outcome) => {
        finish();
        end(outcome);
      };
    try {
      Promise.resolve(work(cutoff)).then(settle(resolve), settle(reject));
    } catch (thrown) {
      settle(reject)(thrown);
    }
  });
}

/** An `AbortController` for hot paths. A signal is costly to make, so one is made only for work that asks for it. */
export class Cutoff {
  #reason: WatchError | undefined;
  #controller: AbortController | undefined;
  #listeners: ((reason: WatchError) => void)[] = [];

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#reason) this.#controller.abort(this.#reason);
    return this.#controller.signal;
  }

  /** Calls `listener` when the work is cut off, or at once if it has been. */
  listen(listener: (reason: WatchError) => void): void {
    if (this.#reason) listener(this.#reason);
    else this.#listeners.push(listener);
  }

  cut(reason: WatchError): void {
    this.#reason ??= reason;
    this.#controller?.abort(reason);
    for (const listener of this.#listeners.splice(0)) listener(reason);
  }
}

const listeners = new WeakMap<AbortSignal, Set<() => void>>();

/** Listens for an abort. A signal gets one real listener, since those are slow to add and Node warns past ten. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (!signal) return () => undefined;
  const all = listeners.get(signal) ?? startListening(signal);
  all.add(listener);
  return () => void all.delete(listener);
}

/**
 * This is outside `onAbort` because a closure made there would keep the first caller's listener in memory as
 * long as the signal.
 */
function startListening(signal: AbortSignal): Set<() => void> {
  const all = new Set<() => void>();
  listeners.set(signal, all);
  signal.addEventListener("abort", () => {
    for (const each of all) each();
  });
  return all;
}
