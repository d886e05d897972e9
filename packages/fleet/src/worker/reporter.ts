import type { WatchError } from "@watch/core";
import { SECOND, toWatchError } from "@watch/core/internal";

const SHARED = ["store-failed", "queue-failed", "fenced"];
const AGAIN_AFTER = 10 * SECOND;

/** Passes errors on without ever throwing, and keeps an outage from being told once for each watch. */
export function reporter(onError: ((error: WatchError, watch?: string) => void) | undefined) {
  const toldAt = new Map<string, number>();
  return (thrown: unknown, watch?: string): void => {
    const error = toWatchError(thrown);
    if (SHARED.includes(error.code)) {
      const now = performance.now();
      if (now - (toldAt.get(error.code) ?? -AGAIN_AFTER) < AGAIN_AFTER) return;
      toldAt.set(error.code, now);
    }
    try {
      onError?.(error, watch);
    } catch {
      // There is nobody left to tell, and the other watches must go on.
    }
  };
}
