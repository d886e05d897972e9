import {
  type Duration,
  formatDuration,
  type Instant,
  type Measured,
  orThrow,
  type Reading,
} from "@watch/core";
import {
  formatTime,
  functionSchema,
  messageOf,
  positiveDurationSchema,
  validate,
} from "@watch/core/internal";
import * as z from "zod/mini";
import { type Change, describeMove } from "../gate/delta.ts";
import { valueState } from "../gate/state.ts";
import type { Probe } from "../probe.ts";
import {
  ask,
  hearsItsTrigger,
  type Predicate,
  predicateSchema,
  type SamplingOptions,
  samples,
  samplingFields,
} from "./sampling.ts";

export type Judgment = { address: string; at: string } & (
  | { judgment: "error"; error: string }
  | { judgment: "stale"; reason: string; change: Change | null }
  | { judgment: "anomalous"; severity: string; change: Change | null }
  | { judgment: "normal"; change: Change | null }
);

export interface Criteria<Value> {
  anomaly: Predicate<Value>;
  /** Default: `"warning"`. */
  severity?: string | ((sample: Measured<Value>) => string) | undefined;
  /** In milliseconds. */
  staleAfter?: number | undefined;
  /** The time that a sample says it is from. Without it, that is a file's own time, or else the last change seen. */
  sampledAt?: ((sample: Measured<Value>) => Instant) | undefined;
}

export interface Baseline<Value> {
  sample: Measured<Value>;
  changedAt: number;
}

/** The baseline after a sample. */
function baselineAfter<Value>(
  before: Baseline<Value> | undefined,
  sample: Measured<Value>,
  now: Instant,
): Baseline<Value> {
  const unchanged = sample.stream
    ? sample.stream.items.length === 0
    : before?.sample.fingerprint === sample.fingerprint;
  return { sample, changedAt: before && unchanged ? before.changedAt : +now };
}

/** One tick of watch mode: the first that fits of error, stale, anomalous and normal. An error leaves the baseline where it was. */
export function judge<Value>(
  before: Baseline<Value> | undefined,
  reading: Reading<Value>,
  criteria: Criteria<Value>,
  now: Instant,
): { judgment: Judgment; baseline: Baseline<Value> | undefined } {
  const where = { address: reading.source, at: formatTime(now) };
  const failed = (error: string) => ({
    judgment: { judgment: "error", ...where, error } as const,
    baseline: before,
  });
  if (!reading.measured) return failed(reading.error);
  if (reading.hiddenFailure) return failed(`A stage of the pipeline failed. stderr: ${reading.stderr}`);

  const { anomaly, severity = "warning", staleAfter = Number.POSITIVE_INFINITY, sampledAt } = criteria;
  const anomalous = ask(anomaly, reading, before?.sample);
  if (anomalous.isErr()) return failed(`The anomaly criteria could not be applied. ${anomalous.error}`);
  const baseline = baselineAfter(before, reading, now);
  const change = changeBetween(before?.sample, reading);
  try {
    const age = +now - +(sampledAt?.(reading) ?? reading.modifiedAt ?? baseline.changedAt);
    if (Number.isNaN(age)) return failed("The sample's own time is not a time.");
    if (age >= staleAfter) {
      const reason = `The sample is ${formatDuration(age)} old.`;
      return { baseline, judgment: { judgment: "stale", ...where, reason, change } };
    }
    if (!anomalous.value) return { baseline, judgment: { judgment: "normal", ...where, change } };
    const level = typeof severity === "string" ? severity : severity(reading);
    return { baseline, judgment: { judgment: "anomalous", ...where, severity: level, change } };
  } catch (thrown) {
    return failed(messageOf(thrown));
  }
}

function changeBetween(before: Measured | undefined, after: Measured): Change | null {
  const items = after.stream?.items;
  if (items ? items.length === 0 : before?.fingerprint === after.fingerprint) return null;
  const backlog = items && { items: [...items], dropped: 0 };
  return describeMove({
    check: after.source,
    from: before ? valueState(before) : null,
    wasBlind: false,
    to: valueState(after),
    backlog,
  });
}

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
      baseline =
        reading.measured && !reading.hiddenFailure ? baselineAfter(undefined, reading, now) : undefined;
      continue;
    }
    const stopping =
      stop && reading.measured && !reading.hiddenFailure ? ask(stop, reading, baseline?.sample) : undefined;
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
