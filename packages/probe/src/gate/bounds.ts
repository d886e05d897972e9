import type { Duration } from "@watch/core";
import { durationSchema, HOUR, MINUTE, positiveDurationSchema } from "@watch/core/internal";
import * as z from "zod/mini";

/**
 * The gate's limits. Each applies as soon as its value is reached: a `backoff` of 30 minutes is over at exactly
 * 30 minutes.
 */
export interface Bounds {
  /** The most change wakes in any rolling hour. Default: 12. */
  budget?: number;
  /** How long a known state stays suppressed. It doubles from the fourth sighting. Default: `"30m"`. */
  backoff?: Duration;
  /** The most that the backoff grows to, and the age at which a known state is news again. Default: `"4h"`. */
  maxBackoff?: Duration;
  /** How long a suppressed state may go untold, or `"never"`. Default: `"30m"`. */
  settle?: Duration;
  /** How long a state must hold before it counts. Off by default. */
  confirm?: Duration;
  /** Ends the watch after this many unchanged polls in a row. Off by default. */
  dryStop?: number;
  /** How long after its last poll a state is forgotten. Default: `"24h"`. */
  forgetAfter?: Duration;
}

const wholeNumber = "must be a whole number from 1 up";
const countSchema = z.int(wholeNumber).check(z.gte(1, wholeNumber));

/** Bounds as the gate stores them: milliseconds, with `null` for off. */
export const storedBoundsSchema = z.object({
  budget: z.int(),
  backoff: z.number(),
  maxBackoff: z.number(),
  settle: z.nullable(z.number()),
  confirm: z.number(),
  dryStop: z.nullable(z.int()),
  forgetAfter: z.number(),
});
export type StoredBounds = z.infer<typeof storedBoundsSchema>;

const settleSchema = z.pipe(
  z.transform((text) => (text === "never" ? null : text)),
  z.nullable(durationSchema),
);

export const givenBoundsSchema = z.strictObject({
  budget: z._default(countSchema, 12),
  backoff: z._default(durationSchema, 30 * MINUTE),
  maxBackoff: z._default(durationSchema, 4 * HOUR),
  settle: z._default(settleSchema, 30 * MINUTE),
  confirm: z._default(durationSchema, 0),
  dryStop: z._default(z.nullable(countSchema), null),
  forgetAfter: z._default(positiveDurationSchema, 24 * HOUR),
});

/** The wakes that count against the budget: those less than an hour old. */
export function recentWakes(wakes: readonly number[], now: number): number[] {
  return wakes.filter((at) => now - at < HOUR);
}

/** When the next wake can be afforded, or `undefined` if one can be now. */
export function spentUntil(wakes: readonly number[], budget: number, now: number): number | undefined {
  const blocking = recentWakes(wakes, now).at(-budget);
  return blocking === undefined ? undefined : blocking + HOUR;
}
