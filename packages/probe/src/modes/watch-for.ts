import type { Duration, Measured } from "@watch/core";
import { orThrow } from "@watch/core";
import { formatTime, functionSchema, positiveDurationSchema, validate } from "@watch/core/internal";
import * as z from "zod/mini";
import type { Probe } from "../probe.ts";
import { ask } from "./ask.ts";
import { type Baseline, baselineAfter, type Criteria, type Judgment, judge } from "./judgment.ts";
import {
  hearsItsTrigger,
  type Predicate,
  predicateSchema,
  type SamplingOptions,
  samples,
  samplingFields,
} from "./sampling.ts";

export interface WatchForOptions<Value> extends SamplingOptions, Omit<Criteria<Value>, "staleAfter"> {
  staleAfter?: Duration | undefined;
  /** Ends after this many ticks. The first read is the baseline, and is not one. */
  ticks?: number | undefined;
  /** Ends after the tick whose sample this holds for. */
  stop?: Predicate<Value> | undefined;
}

export type WatchForLine =
  | ({ event: "tick"; tick: number } & Judgment)
  | { event: "warning"; at: string; message: string }
  /** The last line. `state` is the text of the last sample that could be read. */
  | {
      event: "summary";
      ticks: number;
      anomalies: number;
      errors: number;
      stale: number;
      state: string | null;
    };

const optionsSchema = z
  .strictObject({
    ...samplingFields,
    anomaly: predicateSchema,
    severity: z.optional(z.union([z.string(), functionSchema<(sample: Measured) => string>()])),
    staleAfter: z.optional(positiveDurationSchema),
    sampledAt: z.optional(functionSchema<NonNullable<Criteria<unknown>["sampledAt"]>>()),
    ticks: z.optional(z.int().check(z.gte(1))),
    stop: z.optional(predicateSchema),
  })
  .check(
    hearsItsTrigger,
    z.refine(
      ({ ticks, stop }) => ticks !== undefined || stop !== undefined,
      "it needs an end. Give ticks or stop",
    ),
  );

/**
 * Watch mode: a judgment of every sample, then a summary. Nothing is suppressed or stored. Wrong options throw.
 *
 * @example for await (const line of watchFor(depth, { anomaly: ({ value }) => value > 100, ticks: 60 })) console.log(line);
 */
export function watchFor<Value>(
  probe: Probe<Value>,
  options: WatchForOptions<Value>,
): AsyncIterable<WatchForLine> {
  return lines(probe, orThrow(validate(optionsSchema, options, "bad-mode", "Watch mode")));
}

async function* lines(probe: Probe, options: z.infer<typeof optionsSchema>): AsyncGenerator<WatchForLine> {
  const { clock, stop } = options;
  const tally = { ticks: 0, anomalies: 0, errors: 0, stale: 0 };
  let baseline: Baseline<unknown> | undefined;
  let first = true;
  let warned = false;

  for await (const reading of samples(probe, options)) {
    const now = clock.now();
    if (first) {
      first = false;
      baseline = reading.measured ? baselineAfter(undefined, reading, now) : undefined;
      continue;
    }
    const stopping = stop && reading.measured ? ask(stop, reading, baseline?.sample) : undefined;
    const { judgment, baseline: next } = judge(baseline, reading, options, now);
    baseline = next;
    tally.anomalies += Number(judgment.judgment === "anomalous");
    tally.errors += Number(judgment.judgment === "error");
    tally.stale += Number(judgment.judgment === "stale");
    yield { event: "tick", tick: ++tally.ticks, ...judgment };

    if (stopping?.isErr() && !warned) {
      warned = true;
      yield {
        event: "warning",
        at: formatTime(now),
        message: `The stop condition may never hold, and the watch goes on. ${stopping.error}`,
      };
    }
    if (stopping?.unwrapOr(false) || tally.ticks === options.ticks) break;
  }
  yield { event: "summary", ...tally, state: baseline?.sample.text ?? null };
}
