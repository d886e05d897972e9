import { sameJson } from "@watch/core/internal";
import { firesBetween, nextFire } from "@watch/probe/internal";
import type { Bookkeeping } from "../books/bookkeeping.ts";
import type { Reason } from "../books/reason.ts";
import type { Runbook } from "../runbook/runbook.ts";

type Schedules = Bookkeeping["timers"]["schedules"];

/** Arms each of the runbook's schedules that is not armed, and drops the rest. */
export function ensureSchedules(armed: Schedules, { schedules }: Runbook, now: number): Schedules {
  return Object.entries(schedules).flatMap(([name, cadence]) => {
    const at =
      armed.find((one) => one.name === name && sameJson(one.cadence, cadence))?.at ??
      nextFire(cadence, now, now);
    return at === undefined ? [] : [{ name, cadence, at }];
  });
}

/** A schedule that was slept through fires once, and says for how many times it stands. */
export function fireSchedules(armed: Schedules, now: number): { schedules: Schedules; reasons: Reason[] } {
  const reasons: Reason[] = [];
  const schedules = armed.flatMap(({ name, cadence, at }) => {
    if (at > now) return [{ name, cadence, at }];
    const later = firesBetween(cadence, at, now);
    const missed = later === 0 ? 0 : later + 1;
    reasons.push({
      event: "schedule",
      reason: missed === 0 ? name : `${name}, ${missed} missed`,
      schedule: name,
      missed,
    });
    const next = nextFire(cadence, at, now);
    return next === undefined ? [] : [{ name, cadence, at: next }];
  });
  return { schedules, reasons };
}
