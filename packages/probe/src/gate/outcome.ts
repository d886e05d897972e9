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

/**
 * Whether a check may be about to show that the action worked. Until it has, another check that did not move must not
 * report that nothing changed. One that changes at every poll holds nothing up.
 */
export function isConfirmingOutcome(before: Track, { outcome, candidate }: Track): boolean {
  return !!outcome && !!candidate && (before.candidate ?? candidate).fingerprint === candidate.fingerprint;
}

export function withOutcomeUnread(track: Track): Track {
  return track.outcome ? { ...track, outcome: { ...track.outcome, read: false } } : track;
}

export function withOutcomesTold(gate: Gate): Gate {
  return mapTracks(gate, ({ outcome, ...track }) => track);
}
