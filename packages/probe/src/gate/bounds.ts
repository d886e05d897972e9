import type { Duration } from "@watch/core";
import { durationSchema, HOUR, MINUTE, own, positiveDurationSchema } from "@watch/core/internal";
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
  /**
   * The delay that one wake is worth, such as `"10m"`. With it, a check waits for as long as its own past
   * says that a blip may last, in place of `backoff`.
   */
  wakeCost?: Duration;
  /** Bounds for single checks, over these. A check with a `budget` of its own does not spend the watch's. */
  checks?: Readonly<Record<string, Omit<Bounds, "dryStop" | "checks">>>;
}

const wholeNumber = "must be a whole number from 1 up";
const countSchema = z.int(wholeNumber).check(z.gte(1, wholeNumber));

const checkShape = {
  budget: z.int(),
  backoff: z.number(),
  maxBackoff: z.number(),
  settle: z.nullable(z.number()),
  confirm: z.number(),
  forgetAfter: z.number(),
  wakeCost: z.optional(z.number()),
};

/** Bounds as the gate stores them: milliseconds, with `null` for off. */
export const storedBoundsSchema = z.object({
  ...checkShape,
  dryStop: z.nullable(z.int()),
  checks: z.optional(z.record(z.string(), z.partial(z.object(checkShape)))),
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
  wakeCost: z.optional(positiveDurationSchema),
  checks: z.optional(
    z.record(
      z.string(),
      z.partial(
        z.strictObject({
          budget: countSchema,
          backoff: durationSchema,
          maxBackoff: durationSchema,
          settle: settleSchema,
          confirm: durationSchema,
          forgetAfter: positiveDurationSchema,
          wakeCost: positiveDurationSchema,
        }),
      ),
    ),
  ),
});

/** The bounds that apply to one check. */
export function boundsOf(bounds: StoredBounds, check: string): StoredBounds {
  const mine = bounds.checks && own(bounds.checks, check);
  return mine
    ? { ...bounds, ...Object.fromEntries(Object.entries(mine).filter(([, value]) => value !== undefined)) }
    : bounds;
}
