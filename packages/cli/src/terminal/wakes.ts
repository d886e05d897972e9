import { wakeText } from "@watch/probe";
import type { Wake } from "@watch/runtime";
import { exitWith, REFUSED } from "./exit-status.ts";
import { show } from "./output.ts";

/** Prints each wake as one line, and stops the run once nobody is reading. */
export function wakePrinter(
  flags: { json?: boolean },
  stopping: AbortController,
): (wake: Wake) => Promise<void> {
  return (wake) =>
    show(flags, wake, wakeText).catch((thrown) => {
      // Throwing leaves the wake pending for the next run.
      exitWith(REFUSED);
      stopping.abort();
      throw thrown;
    });
}
