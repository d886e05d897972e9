import type { Clock } from "./clock.ts";
import { Cutoff } from "./cutoff.ts";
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

/** The same for hot paths, where the work may not need a signal. */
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
