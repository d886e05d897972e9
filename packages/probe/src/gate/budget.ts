import { HOUR } from "@watch/core/internal";

/** The wakes that still count: one stops counting exactly an hour after it. */
export function counting(wakes: readonly number[], now: number): number[] {
  return wakes.filter((at) => now - at < HOUR);
}

/** When the next wake can be afforded, or `undefined` if one can be now. */
export function spentUntil(wakes: readonly number[], budget: number, now: number): number | undefined {
  const blocking = counting(wakes, now).at(-budget);
  return blocking === undefined ? undefined : blocking + HOUR;
}
