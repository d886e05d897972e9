import { HOUR, own } from "@watch/core/internal";
import type { Gate } from "./gate.ts";
import { hasTurned } from "./health.ts";
import type { Track } from "./track.ts";

/** The wakes that count against the budget: those less than an hour old. */
export function recentWakes(wakes: readonly number[], now: number): number[] {
  return wakes.filter((at) => now - at < HOUR);
}

/** When the next wake can be afforded, or `undefined` if one can be now. */
export function spentUntil(wakes: readonly number[], budget: number, now: number): number | undefined {
  const blocking = recentWakes(wakes, now).at(-budget);
  return blocking === undefined ? undefined : blocking + HOUR;
}

/** A rolling hour's wakes. Turns of health have a budget of their own, as has a check that is given one, so that neither is starved. */
export interface Budget {
  /** `undefined` for the watch's. */
  name: string | undefined;
  size: number;
  wakes: readonly number[];
}

/** The budget that a wake for this track would spend. */
export function budgetFor({ bounds, wakes, ownWakes = {} }: Gate, name: string, track: Track): Budget {
  const check = track.inSet?.check ?? name;
  const size = bounds.checks && own(bounds.checks, check)?.budget;
  const apart = (name: string, size: number) => ({ name, size, wakes: own(ownWakes, name) ?? [] });
  if (hasTurned(track.health)) return apart("health", bounds.budget);
  return size === undefined ? { name: undefined, size: bounds.budget, wakes } : apart(`check:${check}`, size);
}

export function spend(
  gate: Gate,
  budget: Budget,
  now: number,
): { gate: Gate; quietUntil: number | undefined } {
  const wakes = [...recentWakes(budget.wakes, now), now];
  const spent =
    budget.name === undefined ? { wakes } : { ownWakes: { ...gate.ownWakes, [budget.name]: wakes } };
  return { gate: { ...gate, ...spent }, quietUntil: spentUntil(wakes, budget.size, now) };
}
