import { own } from "@watch/core/internal";
import { budgetFor, recentWakes } from "./budget.ts";
import type { Gate } from "./gate.ts";

/** Whether a check has half of its budget left or less. A flood is then worth no more than one wake a poll. */
export function isShortOfWakes(gate: Gate, check: string, now: number): boolean {
  const track = own(gate.tracks, check);
  if (!track) return false;
  const { wakes, size } = budgetFor(gate, check, track);
  return recentWakes(wakes, now).length >= Math.floor(size / 2);
}

/** Whether a poll has left a stream behind, but less so than it was. Polling again for as long as this holds must end. */
export function isGaining(before: Gate, after: Gate): boolean {
  for (const check in after.tracks) {
    const left = after.tracks[check]?.stream?.behindBytes;
    if (left && left < (own(before.tracks, check)?.stream?.behindBytes ?? Number.POSITIVE_INFINITY))
      return true;
  }
  return false;
}
