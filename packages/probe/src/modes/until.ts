import { type Duration, formatDuration, type Measured, orThrow, type Reading } from "@watch/core";
import { count, functionSchema, oneLine, positiveDurationSchema, validate } from "@watch/core/internal";
import * as z from "zod/mini";
import type { Probe } from "../probe.ts";
import { hearing, withWarnings } from "../warnings.ts";
import {
  ask,
  hearsItsTrigger,
  type Predicate,
  predicateSchema,
  type SamplingOptions,
  samples,
  samplingFields,
} from "./sampling.ts";

/** How until mode ended. `state` is the text of the last sample that could be read. */
export type Verdict = {
  reason: string;
  polls: number;
  state: string | null;
  /** The end of stderr, if that sample came from a command that failed. */
  stderr?: string;
  /** What makes the verdict less than it seems, each with its cure. */
  warnings?: readonly string[];
} & (
  | { verdict: "predicate-holds"; cause: "holds" }
  | { verdict: "non-converged"; cause: "deadline" | "max-polls" | "stopped" | "fails" }
  | { verdict: "non-converged"; cause: "oscillation"; pattern: string[] }
  | { verdict: "blocked"; cause: "unreadable" | "predicate" }
);

export interface Goal<Value> {
  holds: Predicate<Value>;
  /** A finish line that is a failure. It is asked before `holds`, and ends the wait as `non-converged`. */
  fails?: Predicate<Value> | undefined;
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

function factsOf({
  polls,
  last,
}: Progress<unknown>): Pick<Verdict, "polls" | "state" | "stderr" | "warnings"> {
  const facts = {
    polls,
    state: last?.text ?? null,
    ...(last?.stderr !== undefined && { stderr: last.stderr }),
  };
  return withWarnings(facts, last?.warnings ?? []);
}

/** One poll of until mode. It gives a verdict once there is one. */
export function decideUntil<Value>(
  before: Progress<Value>,
  reading: Reading<Value>,
  goal: Goal<Value>,
): { progress: Progress<Value>; verdict?: Verdict | undefined } {
  if (reading.measured && reading.reused && reading.at === before.last?.at) return { progress: before };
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
  const { maxPolls, tolerate = 0, oscillation = true } = goal;
  const facts = factsOf(progress);
  if (reading.measured) {
    // What a broken pipeline printed says nothing of the target, which may yet appear.
    const finish = reading.hiddenFailure ? undefined : finishOn(reading, previous, goal, facts);
    if (finish) return finish;
    // A stream is not checked for cycles, since a log may repeat lines while its writer makes progress.
    const length =
      oscillation && !reading.stream
        ? cycleLength(progress.recent.map(({ fingerprint }) => fingerprint))
        : undefined;
    if (length !== undefined) {
      const pattern = progress.recent.slice(-length).map(({ text }) => text);
      const reason = `The state is in oscillation: ${pattern.join(" → ")}.`;
      return { verdict: "non-converged", cause: "oscillation", reason, pattern, ...facts };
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
  return cutShort("max-polls", `The limit of ${count(maxPolls, "poll")} was reached.`, progress);
}

/** The verdict, if a sample has reached either finish line, or a predicate cannot tell. */
function finishOn<Value>(
  sample: Measured<Value>,
  previous: Measured<Value> | undefined,
  { holds, fails }: Goal<Value>,
  facts: ReturnType<typeof factsOf>,
): Verdict | undefined {
  const finishes = [
    { predicate: fails, name: "failure condition", ending: { verdict: "non-converged", cause: "fails" } },
    { predicate: holds, name: "predicate", ending: { verdict: "predicate-holds", cause: "holds" } },
  ] as const;
  for (const { predicate, name, ending } of finishes) {
    if (!predicate) continue;
    const warnings: string[] = [];
    const answer = hearing(warnings, () => ask(predicate, sample, previous));
    if (answer.isErr()) {
      const reason = `The ${name} could not be applied. ${answer.error}`;
      return { verdict: "blocked", cause: "predicate", reason, ...facts };
    }
    if (answer.value) return { ...ending, reason: `The ${name} holds.`, ...withWarnings(facts, warnings) };
  }
  return undefined;
}

function cutShort(
  cause: "deadline" | "max-polls" | "stopped",
  reason: string,
  progress: Progress<unknown>,
): Verdict {
  const blind = progress.last?.hiddenFailure ? " At the last poll a stage of the pipeline failed." : "";
  return { verdict: "non-converged", cause, reason: reason + blind, ...factsOf(progress) };
}

const LONGEST_CYCLE = 8;
const FEWEST_REPEATS = 3;

/**
 * The length of the cycle that a history of states ends in, if it ends in one: two or more distinct
 * states, gone through twice, with the last three polls each repeating it.
 */
function cycleLength(history: readonly string[]): number | undefined {
  for (let length = 2; length <= LONGEST_CYCLE; length++) {
    const repeats = Math.max(length, FEWEST_REPEATS);
    const tail = history.slice(-(length + repeats));
    const cycles =
      tail.length === length + repeats &&
      tail.every((state, at) => at < length || state === tail[at - length]);
    if (cycles && new Set(tail).size > 1) return length;
  }
  return undefined;
}

export interface UntilOptions<Value> extends SamplingOptions, Goal<Value> {
  /** It needs this or `maxPolls`, and ends at whichever comes first. */
  deadline?: Duration | undefined;
  onPoll?: ((reading: Reading<Value>, polls: number) => void) | undefined;
}

const optionsSchema = z
  .strictObject({
    ...samplingFields,
    holds: predicateSchema,
    fails: z.optional(predicateSchema),
    deadline: z.optional(positiveDurationSchema),
    maxPolls: z.optional(z.int().check(z.gte(1))),
    tolerate: z.optional(z.int().check(z.gte(0))),
    oscillation: z.optional(z.boolean()),
    onPoll: z.optional(functionSchema<(reading: Reading, polls: number) => void>()),
  })
  .check(
    hearsItsTrigger,
    z.refine(
      ({ deadline, maxPolls }) => (deadline ?? maxPolls) !== undefined,
      "it needs a bound. Give deadline or maxPolls",
    ),
  );

/**
 * Until mode: polls until a predicate holds, and gives one verdict. No failure reads as holding. Wrong options throw.
 *
 * @example const { verdict } = await until(deploy, { holds: ({ value }) => value === "READY", deadline: "10m" });
 */
export async function until<Value>(probe: Probe<Value>, given: UntilOptions<Value>): Promise<Verdict> {
  const options = orThrow(validate(optionsSchema, given, "bad-mode", "Until mode"));
  const { clock, deadline, signal } = options;
  const over = new AbortController();
  const end = () => over.abort();
  const cancel = deadline === undefined ? undefined : clock.after(deadline, end);
  signal?.addEventListener("abort", end);
  if (signal?.aborted) end();

  let progress: Progress<unknown> = noProgress;
  try {
    for await (const reading of samples(probe, { ...options, signal: over.signal })) {
      const decided = decideUntil(progress, reading, options);
      progress = decided.progress;
      options.onPoll?.(reading, progress.polls);
      if (decided.verdict) return decided.verdict;
    }
  } finally {
    cancel?.();
    signal?.removeEventListener("abort", end);
  }
  if (signal?.aborted) return cutShort("stopped", "It was stopped.", progress);
  return cutShort("deadline", `The deadline of ${formatDuration(deadline ?? 0)} passed.`, progress);
}
