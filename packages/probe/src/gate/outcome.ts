import type { Instant } from "@watch/core";
import { type Gate, mapTracks } from "./gate.ts";
import { emptyRegister } from "./register.ts";
import type { Track } from "./track.ts";

/**
 * Call it after acting on the watched system. The checks forget the states that they knew, and their
 * next reading wakes as `outcome`, changed or not, because a fix that did not work is news.
 */
export function expectOutcome(gate: Gate, checks: readonly string[], now: Instant): Gate {
  return mapTracks(gate, (track, check) =>
    checks.includes(track.inSet?.check ?? check)
      ? { ...track, register: emptyRegister, outcome: { from: +now, read: false } }
      : track,
  );
}

/** A poll that began before the action ended, or whose state awaits `confirm`, does not show its outcome. */
export function withOutcomeRead(track: Track, now: number): Track {
  const { outcome } = track;
  return outcome
    ? { ...track, outcome: { ...outcome, read: now >= outcome.from && track.candidate === null } }
    : track;
}

export function withOutcomesTold(gate: Gate): Gate {
  return mapTracks(gate, ({ outcome, ...track }) => track);
}
