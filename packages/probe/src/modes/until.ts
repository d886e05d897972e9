import { type Duration, formatDuration, orThrow, type Reading } from "@watch/core";
import { functionSchema, positiveDurationSchema, validate } from "@watch/core/internal";
import * as z from "zod/mini";
import type { Probe } from "../probe.ts";
import {
  hearsItsTrigger,
  predicateSchema,
  type SamplingOptions,
  samples,
  samplingFields,
} from "./sampling.ts";
import { decideUntil, factsOf, type Goal, noProgress, type Progress, type Verdict } from "./verdict.ts";

export interface UntilOptions<Value> extends SamplingOptions, Goal<Value> {
  /** It needs this or `maxPolls`, and ends at whichever comes first. */
  deadline?: Duration | undefined;
  onPoll?: ((reading: Reading<Value>, polls: number) => void) | undefined;
}

const optionsSchema = z
  .strictObject({
    ...samplingFields,
    holds: predicateSchema,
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
  return signal?.aborted
    ? { verdict: "non-converged", cause: "stopped", reason: "It was stopped.", ...factsOf(progress) }
    : {
        verdict: "non-converged",
        cause: "deadline",
        reason: `The deadline of ${formatDuration(deadline ?? 0)} passed.`,
        ...factsOf(progress),
      };
}
