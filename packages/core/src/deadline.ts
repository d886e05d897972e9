import type { Clock } from "./clock.ts";
import { formatDuration } from "./duration.ts";
import { WatchError } from "./error.ts";
import { onAbort } from "./on-abort.ts";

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

/** The same for hot paths: a signal is costly to make, and here it is made only if the work asks for it. */
export function withinLazily<Value>(
  limit: Limit,
  work: (source: { readonly signal: AbortSignal }) => Value | Promise<Value>,
): Promise<Value> {
  const { what, timeout, clock, signal } = limit;
  return new Promise<Value>((resolve, reject) => {
    const controller = new AbortController();
    const finish = () => {
      cancelTimer();
      unlisten();
    };
    const cut = (error: WatchError) => {
      finish();
      reject(error);
      controller.abort(error);
    };
    const stop = () => cut(new WatchError("stopped", `${what} was stopped.`));
    const cancelTimer = clock.after(timeout, () =>
      cut(new WatchError("timeout", `${what} timed out after ${formatDuration(timeout)}.`)),
    );
    const unlisten = onAbort(signal, stop);
    if (signal?.aborted) return stop();
    new Promise<Value>((settle) => settle(work(controller))).finally(finish).then(resolve, reject);
  });
}
