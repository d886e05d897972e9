import type { Instant, Measured, Reading } from "@watch/core";
import { formatDuration } from "@watch/core";
import { formatTime, messageOf } from "@watch/core/internal";
import { type Change, describeMove } from "../gate/delta.ts";
import { valueState } from "../gate/state.ts";
import { ask } from "./ask.ts";
import type { Predicate } from "./sampling.ts";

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
export function baselineAfter<Value>(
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

  const { anomaly, severity = "warning", staleAfter = Number.POSITIVE_INFINITY, sampledAt } = criteria;
  const anomalous = ask(anomaly, reading, before?.sample);
  if (anomalous.isErr()) return failed(`The anomaly criteria could not be applied. ${anomalous.error}`);
  const baseline = baselineAfter(before, reading, now);
  const change = changeBetween(before?.sample, reading);
  try {
    const age = +now - +(sampledAt?.(reading) ?? reading.modifiedAt ?? baseline.changedAt);
    if (Number.isNaN(age)) return failed("The sample's own time is not a time.");
    if (age >= staleAfter)
      return {
        baseline,
        judgment: {
          judgment: "stale",
          ...where,
          reason: `The sample is ${formatDuration(age)} old.`,
          change,
        },
      };
    if (!anomalous.value) return { baseline, judgment: { judgment: "normal", ...where, change } };
    return {
      baseline,
      judgment: {
        judgment: "anomalous",
        ...where,
        severity: typeof severity === "string" ? severity : severity(reading),
        change,
      },
    };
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
