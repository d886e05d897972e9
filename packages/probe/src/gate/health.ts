import { MINUTE } from "@watch/core/internal";
import * as z from "zod/mini";
import type { StoredBounds } from "./bounds.ts";
import { firstSpell, nextSpell, spellsSchema, waitEndsAt } from "./spells.ts";

/** A check's health is gated apart from its state, so that a turn is never lost among other changes, and never held by backoff. */

const WAKE_COST = 10 * MINUTE;

export const healthSchema = z.object({
  /** The verdict, once it has held for `confirm`. */
  healthy: z.boolean(),
  told: z.boolean(),
  /** As a track's: how long, on balance, the told verdict has been wrong. */
  lag: z.number(),
  due: z.boolean(),
  /** The verdicts as they were polled. */
  spells: spellsSchema,
});
export type Health = z.infer<typeof healthSchema>;

const nameOf = (healthy: boolean) => (healthy ? "healthy" : "unhealthy");

export const hasTurned = (health: Health | undefined) =>
  health !== undefined && health.healthy !== health.told;

/** Whether the last poll's verdict still awaits `confirm`. */
export const isUnconfirmed = ({ healthy, spells }: Health) => spells.present.state !== nameOf(healthy);

/** Takes one poll's verdict. A check is taken to have been healthy until then, so a bad first reading is news. */
export function advanceHealth(
  given: Health | undefined,
  polled: boolean,
  elapsed: number,
  now: number,
  bounds: StoredBounds,
): Health {
  const before = given ?? {
    healthy: true,
    told: true,
    lag: 0,
    due: false,
    spells: firstSpell("healthy", now),
  };
  const { wakeCost = WAKE_COST, settle, confirm } = bounds;
  const same = before.spells.present.state === nameOf(polled);
  if (same && before.healthy === polled && before.told === polled && before.lag === 0) return before;

  const spells = same ? before.spells : nextSpell(before.spells, nameOf(polled), now, { wakeCost, settle });
  const healthy = now - spells.present.since >= confirm ? polled : before.healthy;
  const lag = Math.max(0, before.lag + (hasTurned(before) ? elapsed : -elapsed));
  const waited = healthy === polled && now >= (waitEndsAt(spells) ?? now);
  const due = healthy !== before.told && (waited || (settle !== null && lag >= settle));
  return { healthy, told: before.told, lag, due, spells };
}
