import { orThrow, toReading, WatchError } from "@watch/core";
import { own, SECOND } from "@watch/core/internal";
import {
  type Alarm,
  alarmSchema,
  checkThreshold,
  Evidence,
  greenAlarm,
  metricsOf,
  parseThreshold,
  type ThresholdDraft,
} from "@watch/measure";
import { fromFunction, type PollContext, type Probe } from "@watch/probe";
import type { Check } from "../model/board.ts";

/** `unknown` is a metric that has been unknown for long. One that was red before stays red. */
export type ThresholdState = "green" | "red" | "unknown" | "red, unknown" | "rested";

export interface ThresholdProbe extends Probe<ThresholdState> {
  readonly threshold: { metric: string; pings: boolean };
}

export interface ThresholdOptions {
  /** Gives the metric's number, where it is not one of the watch's own. Anything else, or a failed poll, is unknown. */
  metric?: Check | undefined;
  /** Whether the chassis pings each red, and resolves it. Default: it does. */
  ping?: boolean | undefined;
}

/**
 * A check that is red while `metric op level` holds. Its clocks are stored with the gate, so they
 * survive a restart. A wrong one throws.
 *
 * @example checks: { budget: threshold("usd_today > 5"), slow: threshold({ when: "p95 > 1000", holdFor: "5m" }, { metric: p95 }) }
 */
export function threshold(
  draft: ThresholdDraft,
  { metric: given, ping = true }: ThresholdOptions = {},
): ThresholdProbe {
  const parsed = orThrow(parseThreshold(draft));
  const { metric, when: source } = parsed;
  const known = Object.keys(metricsOf(new Evidence(), 0));
  if (!given && !known.includes(metric)) {
    throw new WatchError(
      "bad-threshold",
      `A watch has no metric "${metric}" of its own. Give it a probe as \`metric\`, or use one of: ${known.join(", ")}.`,
    );
  }
  const probe = typeof given === "function" ? fromFunction(given) : given;

  return {
    source,
    timeout: probe?.timeout ?? 30 * SECOND,
    threshold: { metric, pings: ping },
    async read(context) {
      const value = probe
        ? await numberFrom(probe, context)
        : (own((await context.metrics?.()) ?? {}, metric) ?? null);
      const before = alarmSchema.safeParse(context.cursor).data ?? greenAlarm;
      const { alarm } = checkThreshold(before, parsed, value, context.now);
      const state = stateOf(alarm);
      const reading = await toReading(state, { source, at: context.now, raw: value });
      return reading.measured ? { ...reading, cursor: alarm } : reading;
    },
  };
}

function stateOf({ red, noticed }: Alarm): ThresholdState {
  if (noticed) return red ? "red, unknown" : "unknown";
  return red ? "red" : "green";
}

async function numberFrom(probe: Probe, context: PollContext): Promise<number | null> {
  const reading = await probe.read({ ...context, cursor: undefined }).catch(() => undefined);
  const value = reading?.measured && !reading.exit && (reading.status ?? 0) < 400 ? reading.value : undefined;
  const number = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
  return typeof number === "number" && Number.isFinite(number) ? number : null;
}
