import { codeOf, hideCredentials, messageOf } from "@watch/core/internal";
import { exitWith, REFUSED } from "../terminal/exit-status.ts";
import { show, warn } from "../terminal/output.ts";

const REFUSALS: readonly unknown[] = [
  "not-the-owner",
  "not-passed",
  "not-a-reviewer",
  "already-decided",
  "same-party",
  "rested",
];

/** Shows what an operation gives, or why the operating state said no. */
export async function showOrRefuse<Value>(
  flags: { json?: boolean },
  operation: Promise<Value>,
  inWords: (value: Value) => string,
): Promise<void> {
  try {
    await show(flags, await operation, inWords);
  } catch (thrown) {
    if (!REFUSALS.includes(codeOf(thrown))) throw thrown;
    warn(`error: ${hideCredentials(messageOf(thrown))}`);
    exitWith(REFUSED);
  }
}
