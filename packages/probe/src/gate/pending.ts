import type { Instant } from "@watch/core";
import { HOUR, SECOND } from "@watch/core/internal";
import * as z from "zod/mini";
import { type Change, describeMove } from "./delta.ts";
import { joinMoves, type Move, moveSchema } from "./move.ts";

const FIRST_RETRY = 30 * SECOND;
const LONGEST_RETRY = 4 * HOUR;
const FAILURES_WORTH_A_PING = 5;

export const pendingShape = z.object({
  id: z.string(),
  /** How many attempts have begun. */
  attempt: z.int(),
  failures: z.int(),
  /** When the next attempt may begin. A crash leaves it in the past, so that retry is at once. */
  retryAt: z.number(),
  moves: z.array(moveSchema),
});

/** A wake that no handler has finished yet. Store it beside the gate, before the handler starts. */
export type Pending = z.infer<typeof pendingShape>;
export const pendingSchema: z.ZodMiniType<Pending> = pendingShape;

export function openPending(id: string, moves: readonly Move[], now: Instant): Pending {
  return { id, attempt: 0, failures: 0, retryAt: +now, moves: [...moves] };
}

/**
 * Begins an attempt, taking in the `newer` moves that `tell` gives. Its changes start from the states that the
 * last handler to finish was shown.
 */
export function beginAttempt<Wake extends Pending>(
  pending: Wake,
  newer: readonly Move[],
): { pending: Wake; changes: Change[] } {
  const moves = joinMoves(pending.moves, newer);
  return { pending: { ...pending, attempt: pending.attempt + 1, moves }, changes: moves.map(describeMove) };
}

/** Backs off after a handler threw or timed out. `ping` is true once, when the operator should hear of it. */
export function failAttempt<Wake extends Pending>(
  pending: Wake,
  now: Instant,
): { pending: Wake; ping: boolean } {
  const failures = pending.failures + 1;
  const retryAt = +now + Math.min(LONGEST_RETRY, FIRST_RETRY * 2 ** pending.failures);
  return { pending: { ...pending, failures, retryAt }, ping: failures === FAILURES_WORTH_A_PING };
}
