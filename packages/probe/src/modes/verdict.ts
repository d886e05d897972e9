import type { Measured, Reading } from "@watch/core";
import { count, oneLine } from "@watch/core/internal";
import { ask } from "./ask.ts";
import { cycleLength, LONGEST_CYCLE } from "./oscillation.ts";
import type { Predicate } from "./sampling.ts";

/** How until mode ended. `state` is the text of the last sample that could be read. */
export type Verdict = { reason: string; polls: number; state: string | null } & (
  | { verdict: "predicate-holds"; cause: "holds" }
  | { verdict: "non-converged"; cause: "deadline" | "max-polls" | "stopped" }
  | { verdict: "non-converged"; cause: "oscillation"; pattern: string[] }
  | { verdict: "blocked"; cause: "unreadable" | "predicate" }
);

export interface Goal<Value> {
  holds: Predicate<Value>;
  maxPolls?: number | undefined;
  /** How many failed reads in a row to let by. Default: none. */
  tolerate?: number | undefined;
  /** Whether a state that goes round in a cycle ends it. Default: it does. */
  oscillation?: boolean | undefined;
}

export interface Progress<Value> {
  polls: number;
  failures: number;
  last: Measured<Value> | undefined;
  recent: { fingerprint: string; text: string }[];
}

export const noProgress: Progress<never> = { polls: 0, failures: 0, last: undefined, recent: [] };

export function factsOf({ polls, last }: Progress<unknown>): { polls: number; state: string | null } {
  return { polls, state: last?.text ?? null };
}

/** One poll of until mode. It gives a verdict once there is one. */
export function decideUntil<Value>(
  before: Progress<Value>,
  reading: Reading<Value>,
  goal: Goal<Value>,
): { progress: Progress<Value>; verdict?: Verdict | undefined } {
  const polls = before.polls + 1;
  const progress: Progress<Value> = reading.measured
    ? {
        polls,
        failures: 0,
        last: reading,
        recent: [
          ...before.recent.slice(1 - 2 * LONGEST_CYCLE),
          { fingerprint: reading.fingerprint, text: oneLine(reading.text, 80) },
        ],
      }
    : { ...before, polls, failures: before.failures + 1 };
  return { progress, verdict: verdictOn(reading, before.last, progress, goal) };
}

function verdictOn<Value>(
  reading: Reading<Value>,
  previous: Measured<Value> | undefined,
  progress: Progress<Value>,
  goal: Goal<Value>,
): Verdict | undefined {
  const { holds, maxPolls, tolerate = 0, oscillation = true } = goal;
  const facts = factsOf(progress);
  if (reading.measured) {
    const answer = ask(holds, reading, previous);
    if (answer.isErr())
      return {
        verdict: "blocked",
        cause: "predicate",
        reason: `The predicate could not be applied. ${answer.error}`,
        ...facts,
      };
    if (answer.value)
      return { verdict: "predicate-holds", cause: "holds", reason: "The predicate holds.", ...facts };

    // A stream's lines may recur without its writer going round in circles.
    const length =
      oscillation && !reading.stream
        ? cycleLength(progress.recent.map(({ fingerprint }) => fingerprint))
        : undefined;
    if (length !== undefined) {
      const pattern = progress.recent.slice(-length).map(({ text }) => text);
      return {
        verdict: "non-converged",
        cause: "oscillation",
        reason: `The state is in oscillation: ${pattern.join(" → ")}.`,
        pattern,
        ...facts,
      };
    }
  } else if (progress.failures > tolerate) {
    return {
      verdict: "blocked",
      cause: "unreadable",
      reason: `The target is unreadable. ${reading.error}`,
      ...facts,
    };
  }
  if (progress.polls !== maxPolls) return undefined;
  return {
    verdict: "non-converged",
    cause: "max-polls",
    reason: `The limit of ${count(maxPolls, "poll")} was reached.`,
    ...facts,
  };
}
