import { setTimeout as sleep } from "node:timers/promises";

/**
 * Only a hang should run out of time, so this is far longer than anything takes on a busy machine.
 * A test has longer still, so that a wait which fails can say what it was waiting for.
 */
const PATIENCE = 90_000;

/**
 * Repeats `check` until it stops throwing, and gives its result. It is the one way for a test to wait on
 * real time.
 */
export async function eventually<T>(
  check: () => T | Promise<T>,
  { interval = 25, timeout = PATIENCE } = {},
): Promise<T> {
  const limit = AbortSignal.timeout(timeout);
  for (; !limit.aborted; await sleep(interval)) {
    try {
      return await check();
    } catch {
      // The last try, below, reports the failure.
    }
  }
  return check();
}
