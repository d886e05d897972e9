import { type Instant, orThrow } from "@watch/core";
import { validate } from "@watch/core/internal";
import * as z from "zod/mini";
import { type Bounds, givenBoundsSchema, storedBoundsSchema } from "./bounds.ts";
import { type Move, tellTrack } from "./move.ts";
import { withoutSurplus } from "./sets.ts";
import { cannotMeasure } from "./state.ts";
import { shiftTrack, type Track, trackSchema, withStateTold } from "./track.ts";

const gateShape = z.object({
  format: z.literal(1),
  /** Absent in a gate that the first release stored. */
  edition: z.optional(z.literal(2)),
  bounds: storedBoundsSchema,
  tracks: z.record(z.string(), trackSchema),
  /** The times of the wakes that count against the budget. */
  wakes: z.array(z.number()),
  /** The same for the budgets that stand apart from it, by name. */
  ownWakes: z.optional(z.record(z.string(), z.array(z.number()))),
  /** Unchanged polls in a row. */
  dry: z.int(),
  polledAt: z.nullable(z.number()),
  ended: z.boolean(),
});
/** The gate's whole state, as plain JSON. */
export type Gate = z.infer<typeof gateShape>;
/** Parse a stored `Gate` with this when you load it. */
export const gateSchema: z.ZodMiniType<Gate> = gateShape;

/**
 * A gate that has seen nothing. Wrong bounds throw.
 *
 * @example let gate = createGate({ budget: 6, settle: "10m" });
 */
export function createGate(given: Bounds = {}): Gate {
  const bounds = orThrow(validate(givenBoundsSchema, given, "bad-bounds", "bounds"));
  return { format: 1, edition: 2, bounds, tracks: {}, wakes: [], dry: 0, polledAt: null, ended: false };
}

/**
 * Marks every check's state as told, without spending budget. Call it when a handler is shown all the states for
 * a reason of its own, such as a retry or a timer. A change that does not matter stays untold, so that it can add up.
 */
export function tell(gate: Gate, now: Instant): { gate: Gate; moves: Move[] } {
  // A handler that is shown a check with no value yet must hear when it gets one.
  const shown = mapTracks(gate, (track) =>
    track.state === null && track.failing !== null
      ? withStateTold(track, cannotMeasure(track.failing), +now)
      : track,
  );
  return tellChanges(shown, +now);
}

export function tellChanges(gate: Gate, now: number): { gate: Gate; moves: Move[] } {
  const moves: Move[] = [];
  const told = mapTracks(gate, (before, check) => {
    const { track, move } = tellTrack(check, before, now);
    if (move) moves.push(move);
    return track;
  });
  const ofSets = moves.some(({ item }) => item !== undefined);
  return { gate: ofSets ? { ...told, tracks: withoutSurplus(told.tracks) } : told, moves };
}

/** When the clock has gone back, every stored time goes back with it, so none holds up a wake. */
export function rewindGate(gate: Gate, now: number): Gate {
  if (gate.polledAt === null || now >= gate.polledAt) return gate;
  const by = now - gate.polledAt;
  const back = (wakes: readonly number[]) => wakes.map((at) => at + by);
  const ownWakes =
    gate.ownWakes &&
    Object.fromEntries(Object.entries(gate.ownWakes).map(([name, wakes]) => [name, back(wakes)]));
  return {
    ...mapTracks(gate, (track) => shiftTrack(track, by)),
    wakes: back(gate.wakes),
    ...(ownWakes && { ownWakes }),
    polledAt: now,
  };
}

export function mapTracks(gate: Gate, change: (track: Track, check: string) => Track): Gate {
  const tracks = Object.entries(gate.tracks).map(([check, track]) => [check, change(track, check)] as const);
  return { ...gate, tracks: Object.fromEntries(tracks) };
}
