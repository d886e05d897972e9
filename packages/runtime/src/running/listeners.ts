import { WatchError } from "@watch/core";
import { messageOf } from "@watch/core/internal";
import type { RunOptions } from "./run.ts";

/** Listeners are called between a commit and what follows from it, so one that throws or rejects must not stop that. */
export function shieldListeners(options: RunOptions): RunOptions {
  const onError = (error: WatchError) => void settled(() => options.onError?.(error)).catch(() => undefined);
  return {
    ...options,
    onError,
    onEvent: (line) =>
      void settled(() => options.onEvent?.(line)).catch((thrown) =>
        onError(
          new WatchError("listener-failed", `onEvent threw at a ${line.event} line: ${messageOf(thrown)}`),
        ),
      ),
  };
}

const settled = async (call: () => unknown) => call();
