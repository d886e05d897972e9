import { MINUTE } from "../duration.ts";

/** A board is active when something on it is expected to change before the heartbeat comes round. */
export type Pace = "static" | "active";

export const PACE = { shortest: 15 * MINUTE, usual: 30 * MINUTE, longest: 60 * MINUTE };

/**
 * When a board's one-shot should fire, or `undefined` if the heartbeat is enough. A board that
 * nobody placed counts as active, since a spare pass is cheaper than a missed window.
 */
export function pacedAt(
  board: Pace | "unplaced",
  now: number,
  heartbeatAt: number,
  after = PACE.usual,
): number | undefined {
  const at = now + Math.min(PACE.longest, Math.max(PACE.shortest, after));
  return board === "static" || heartbeatAt <= at ? undefined : at;
}
