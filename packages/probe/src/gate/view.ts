import type { Instant } from "@watch/core";
import { count, formatTime, MINUTE } from "@watch/core/internal";
import { boundsOf } from "./bounds.ts";
import { budgetFor, recentWakes, spentUntil } from "./budget.ts";
import type { Gate } from "./gate.ts";
import { hasTurned, isUnconfirmed } from "./health.ts";
import { waitEndsAt } from "./spells.ts";
import { ABSENT, textOf } from "./state.ts";
import { differs, type Track, wantsWake } from "./track.ts";

export interface GateView {
  budget: { left: number; of: number; quietUntil: string | null };
  checks: {
    check: string;
    /** Its text, or `null` for cannot-measure. */
    state: string | null;
    error: string | null;
    /** Why its state has not been told, if it has not. */
    untold: "held" | "suppressed" | null;
    /** When it will be, if nothing changes. `null` if it is told, or if that time is not known. */
    until: string | null;
    /** Present where the check says what is healthy. */
    healthy?: boolean;
    /** When its health, or else its state, became what it is. Present where the gate saw that. */
    since?: string;
    /** Why it is waiting, in words. Present while it waits for a learned time, or for `confirm`. */
    why?: string;
    /** How much of a log its last poll left unread. Present while it is behind. */
    behindBytes?: number;
  }[];
}

/** What the gate is holding back, and until when. */
export function viewGate(gate: Gate, now: Instant): GateView {
  const { tracks, wakes, bounds } = gate;
  const timeOrNull = (at: number | undefined) => (at === undefined ? null : formatTime(at));
  const checks = Object.entries(tracks)
    .filter(([, track]) => track.state?.fingerprint !== ABSENT || differs(track))
    .map(([check, track]) => {
      const untold = wantsWake(track) ? "held" : isUntold(track) ? "suppressed" : null;
      const confirmedAt = confirmEndsAt(gate, check, track);
      const until = timeOrNull(untold ? toldAt(gate, check, track, +now) : confirmedAt);
      // A verdict that awaits `confirm` has begun a spell of its own, which is not that of the state shown.
      const spells = track.health && isUnconfirmed(track.health) ? undefined : (track.health ?? track).spells;
      const { since, unknown, wait } = spells?.present ?? {};
      const waited = waitedOn(track)?.present.wait;
      const why =
        untold === "suppressed" && waited?.ms
          ? `${waited.ended} of its last ${count(waited.of, "spell")} ended sooner`
          : !untold && confirmedAt !== undefined && "a change has not held for long enough yet";
      return {
        ...({ check, state: textOf(track.state), error: track.failing, untold, until } as const),
        ...(track.health && { healthy: track.health.healthy }),
        ...(since !== undefined && wait && unknown !== "start" && { since: formatTime(since) }),
        ...(why && { why }),
        ...(track.stream?.behindBytes && { behindBytes: track.stream.behindBytes }),
      };
    });
  const left = Math.max(0, bounds.budget - recentWakes(wakes, +now).length);
  return {
    budget: { left, of: bounds.budget, quietUntil: timeOrNull(spentUntil(wakes, bounds.budget, +now)) },
    checks,
  };
}

/**
 * The next time at which a poll that finds no change could still wake: the end of a confirm, a wait,
 * a hold or `settle`. A caller that does not poll at a steady pace should poll then.
 */
export function nextDeadline(gate: Gate): number | undefined {
  const { polledAt, ended } = gate;
  if (polledAt === null || ended) return undefined;
  let soonest = Number.POSITIVE_INFINITY;
  for (const [check, track] of Object.entries(gate.tracks)) {
    const untold = wantsWake(track) || isUntold(track);
    for (const at of [
      confirmEndsAt(gate, check, track),
      untold ? toldAt(gate, check, track, polledAt) : undefined,
    ]) {
      // A deadline that a poll has passed was met by a failed read, so it is tried again.
      if (at !== undefined) soonest = Math.min(soonest, at > polledAt ? at : polledAt + MINUTE);
    }
  }
  return Number.isFinite(soonest) ? soonest : undefined;
}

const isUntold = (track: Track) => differs(track) || hasTurned(track.health);
const waitedOn = ({ health, spells }: Track) => (hasTurned(health) ? health?.spells : spells);
const boundsAt = (gate: Gate, name: string, track: Track) =>
  boundsOf(gate.bounds, track.inSet?.check ?? name);

function confirmEndsAt(gate: Gate, check: string, track: Track): number | undefined {
  const { candidate, health } = track;
  const starts = [
    candidate?.since ?? [],
    health && isUnconfirmed(health) ? health.spells.present.since : [],
  ].flat();
  return starts.length === 0 ? undefined : Math.min(...starts) + boundsAt(gate, check, track).confirm;
}

/** When what is untold will be told if nothing changes. `undefined` is never, or as soon as no other wake is pending. */
function toldAt(gate: Gate, check: string, track: Track, now: number): number | undefined {
  const { wakes, size } = budgetFor(gate, check, track);
  const affordableAt = spentUntil(wakes, size, now);
  if (wantsWake(track)) return affordableAt;
  const { settle } = boundsAt(gate, check, track);
  const lag = Math.max(
    differs(track) ? track.lag : 0,
    hasTurned(track.health) ? (track.health?.lag ?? 0) : 0,
  );
  const spells = waitedOn(track);
  const ends = [settle === null ? [] : track.at + settle - lag, (spells && waitEndsAt(spells)) ?? []].flat();
  return ends.length === 0 ? undefined : Math.max(Math.min(...ends), affordableAt ?? 0);
}
