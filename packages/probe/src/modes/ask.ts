import type { Measured } from "@watch/core";
import { messageOf, oneLine } from "@watch/core/internal";
import { err, ok, type Result } from "neverthrow";
import type { Predicate } from "./sampling.ts";

/** Puts a predicate to a sample. Anything but `true` or `false` is a fault, so that no failure ever reads as a yes. */
export function ask<Value>(
  predicate: Predicate<Value>,
  sample: Measured<Value>,
  previous: Measured<Value> | undefined,
): Result<boolean, string> {
  try {
    const answer = predicate(sample, previous);
    if (typeof answer === "boolean") return ok(answer);
    const shown = answer instanceof Promise ? "a promise" : oneLine(JSON.stringify(answer) ?? "nothing", 80);
    return err(`It gave ${shown}, which is not yes or no. Make it a comparison.`);
  } catch (thrown) {
    return err(messageOf(thrown));
  }
}
