import type { Instant } from "@watch/core";
import * as z from "zod/mini";
import type { Operator, Threshold } from "./threshold.ts";

const alarmShape = z.object({
  red: z.boolean(),
  /** Since when the condition has disagreed with `red`. The alarm flips once that has lasted long enough. */
  turningSince: z.nullable(z.number()),
  /** Whether the condition held in each of the last readings. */
  recent: z.array(z.boolean()),
  unknownSince: z.nullable(z.number()),
  /** Whether this spell of unknown has had its notice. */
  noticed: z.boolean(),
});
/** What a threshold remembers between readings, as plain JSON. Store it, and its clocks survive a restart. */
export type Alarm = z.infer<typeof alarmShape>;
export const alarmSchema: z.ZodMiniType<Alarm> = alarmShape;

export const greenAlarm: Alarm = {
  red: false,
  turningSince: null,
  recent: [],
  unknownSince: null,
  noticed: false,
};

export type AlarmReason =
  "green" | "holding" | "turned-red" | "red" | "keeping" | "turned-green" | "unknown" | "long-unknown";

/** Takes one reading of a threshold's metric. Unknown turns nothing red and clears nothing; a long one is `long-unknown` once. */
export function checkThreshold(
  alarm: Alarm,
  threshold: Threshold,
  value: number | null,
  at: Instant,
): { alarm: Alarm; reason: AlarmReason } {
  const now = +at;
  // A time from the future means that the clock has gone back, and must hold nothing up.
  const since = (stored: number | null) => Math.min(stored ?? now, now);
  if (value === null || Number.isNaN(value)) {
    const unknownSince = since(alarm.unknownSince);
    const noticed = alarm.noticed || now - unknownSince >= threshold.unknownAfter;
    return {
      alarm: { ...alarm, unknownSince, noticed },
      reason: noticed && !alarm.noticed ? "long-unknown" : "unknown",
    };
  }

  const [needed, of] = threshold.inLast;
  const recent = [...alarm.recent, breaches(threshold, value, alarm.red)].slice(-of);
  const bad = recent.filter(Boolean).length >= needed;
  const known = { ...greenAlarm, red: alarm.red, recent };
  if (bad === alarm.red) return { alarm: known, reason: bad ? "red" : "green" };

  const turningSince = since(alarm.turningSince);
  if (now - turningSince < (bad ? threshold.holdFor : threshold.keepFor))
    return { alarm: { ...known, turningSince }, reason: bad ? "holding" : "keeping" };
  return { alarm: { ...known, red: bad }, reason: bad ? "turned-red" : "turned-green" };
}

function breaches({ operator, level, clear }: Threshold, value: number, red: boolean): boolean {
  if (!red || clear === undefined) return compare(value, operator, level);
  return operator.startsWith(">") ? value >= clear : value <= clear;
}

function compare(value: number, operator: Operator, level: number): boolean {
  switch (operator) {
    case "<":
      return value < level;
    case "<=":
      return value <= level;
    case ">":
      return value > level;
    case ">=":
      return value >= level;
    case "==":
      return value === level;
    case "!=":
      return value !== level;
  }
}
