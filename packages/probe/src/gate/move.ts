import * as z from "zod/mini";
import { backlogSchema, emptyBacklog, hasNews, joinBacklogs } from "./backlog.ts";
import { hasTurned } from "./health.ts";
import { ABSENT, CANNOT_MEASURE, stateSchema, valueStateSchema } from "./state.ts";
import { differs, lastToldValue, type Track, withStateTold } from "./track.ts";

/** One check's transition, from the state last told to the state that a wake carries. A `Change` describes it. */
export const moveSchema = z.object({
  check: z.string(),
  /** The item's key, where the check is a set. */
  item: z.optional(z.string()),
  from: z.nullable(valueStateSchema),
  /** Whether cannot-measure was told after `from`. */
  wasBlind: z.boolean(),
  to: stateSchema,
  /** What an earlier attempt at the same wake carried. */
  via: z.optional(stateSchema),
  backlog: z.optional(backlogSchema),
  /** Why the check's rule for what matters could not judge it. */
  ruleError: z.optional(z.string()),
  /** Present where the check says what is healthy. */
  health: z.optional(z.object({ from: z.boolean(), to: z.boolean() })),
});
export type Move = z.infer<typeof moveSchema>;

/** Makes a check's state told, and gives the move if there was one. */
export function tellTrack(check: string, track: Track, now: number): { track: Track; move?: Move } {
  const { state, stream, health } = track;
  const backlog = stream?.backlog;
  if (state === null || !(differs(track) || hasNews(backlog) || hasTurned(health))) return { track };

  const told = withStateTold(track, state, now);
  const move = {
    check,
    ...track.inSet,
    from: lastToldValue(track),
    wasBlind: track.told === CANNOT_MEASURE,
    to: state,
    ...(track.ruleError !== undefined && { ruleError: track.ruleError }),
    ...(health && { health: { from: health.told, to: health.healthy } }),
  };
  return stream
    ? { track: { ...told, stream: { ...stream, backlog: emptyBacklog } }, move: { ...move, backlog } }
    : { track: told, move };
}

/**
 * An item that came and went while its wake was being retried differs in nothing from what is told. One attempt
 * hears that it went, and later ones hear of only this many, or a wake that keeps failing would grow without end.
 */
const MAX_CAME_AND_WENT = 1000;

const cameAndWent = ({ from, to }: Move) => from?.fingerprint === ABSENT && to.fingerprint === ABSENT;

/** Joins two lists of moves. A check that is in both runs from the older move's start to the newer one's end. */
export function joinMoves(older: readonly Move[], newer: readonly Move[]): Move[] {
  const joined = new Map(older.map((move) => [subjectOf(move), move]));
  for (const move of older.filter(cameAndWent).slice(0, -MAX_CAME_AND_WENT)) joined.delete(subjectOf(move));
  for (const move of newer) {
    const first = joined.get(subjectOf(move));
    const backlog = move.backlog && joinBacklogs(first?.backlog ?? emptyBacklog, move.backlog);
    const health = move.health && { ...move.health, from: first?.health?.from ?? move.health.from };
    joined.set(
      subjectOf(move),
      first
        ? {
            ...first,
            ...(move.ruleError !== undefined && { ruleError: move.ruleError }),
            to: move.to,
            via: first.to,
            ...(backlog && { backlog }),
            ...(health && { health }),
          }
        : move,
    );
  }
  return [...joined.values()];
}

const subjectOf = ({ check, item }: Move) => JSON.stringify([check, item]);
