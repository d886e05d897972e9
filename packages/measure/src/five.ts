import { type Duration, type Instant, orThrow, parseDuration } from "@watch/core";
import { DAY, own, SECOND } from "@watch/core/internal";
import { type Counts, countsOf, type Evidence } from "./evidence.ts";
import { type Measurement, ratio } from "./measurement.ts";
import type { Edge, RowOf } from "./row.ts";
import { sumUsd, type Usd } from "./usd.ts";

export const FIVE = ["trust", "recall", "efficiency", "experience", "cost"] as const;
export type Five = Record<(typeof FIVE)[number], Measurement>;

const USUAL_CLASSES: Record<Edge, number> = { chat: 30 * SECOND, work: 180 * SECOND, event: 180 * SECOND };

export interface MeasureOptions {
  /** How long each agent may take on each edge. The defaults are 30 s for `chat`, and 180 s for `work` and `event`. */
  latency?: Readonly<Record<string, Partial<Record<Edge, Duration>>>> | undefined;
  /** Counts of evidence that is no longer at hand. */
  earlier?: Counts | undefined;
}

/**
 * Reads the five measurements off evidence. Each is 1 at the ideal.
 *
 * @example measure(new Evidence(rows), Date.now()).trust.words // "0.8000 — 4 of 5 graded replies passed"
 */
export function measure(
  evidence: Evidence,
  now: Instant,
  { latency = {}, earlier }: MeasureOptions = {},
): Five {
  const counts = countsOf(evidence, earlier);
  const recent = [...evidence.asks.values()].filter(({ repliedAt }) => within(repliedAt, +now - DAY, +now));
  const timely = recent.filter(
    (ask) => Date.parse(ask.repliedAt ?? "") - Date.parse(ask.askedAt) <= classOf(ask, latency),
  );
  return {
    trust: ratio({
      numerator: counts.passed,
      denominator: counts.graded,
      counted: "graded replies passed",
      unknown: "no reply graded yet",
    }),
    recall: ratio({
      numerator: counts.marked,
      denominator: counts.served,
      counted: "served asks have a marker",
      unknown: "no ask served yet",
    }),
    efficiency: ratio({
      numerator: timely.length,
      denominator: recent.length,
      counted: "replies of the last day came in time",
      unknown: "nothing served in the last day",
    }),
    experience: ratio({
      numerator: counts.thumbsUp,
      denominator: counts.thumbs,
      counted: "thumbs were up",
      unknown: "no thumbs given yet",
    }),
    cost: ratio({
      numerator: counts.attributed,
      denominator: counts.spent,
      unit: "$",
      counted: "spent names its ask",
      unknown: "nothing spent yet",
    }),
  };
}

/** Whether a time is after `from`, and not after `to`. */
export function within(at: string | undefined, from: number, to: number): boolean {
  const ms = Date.parse(at ?? "");
  return ms > from && ms <= to;
}

function classOf({ agent, edge }: RowOf<"ask">, latency: NonNullable<MeasureOptions["latency"]>): number {
  const declared = own(latency, agent)?.[edge];
  return declared === undefined ? USUAL_CLASSES[edge] : orThrow(parseDuration(declared));
}

/** The spend since midnight in UTC. */
export function spentToday({ spends }: Evidence, now: Instant): Usd {
  const midnight = +now - (+now % DAY);
  return sumUsd(spends.filter(({ at }) => within(at, midnight - 1, +now)).map(({ usd }) => usd));
}

/** A number for each metric that a threshold can name, or `null` where it is unknown. */
export type Metrics = Readonly<Record<string, number | null>>;

/** The five, with `usd_today`, `usd_total` and `asks_waiting`. */
export function metricsOf(evidence: Evidence, now: Instant, options: MeasureOptions = {}): Metrics {
  const five = Object.entries(measure(evidence, now, options)).map(
    ([name, { value }]) => [name, value] as const,
  );
  return {
    ...Object.fromEntries(five),
    usd_today: Number(spentToday(evidence, now)),
    usd_total: Number(sumUsd([options.earlier?.spent ?? "0", ...evidence.spends.map(({ usd }) => usd)])),
    asks_waiting: [...evidence.asks.values()].filter(({ repliedAt }) => repliedAt === undefined).length,
  };
}
