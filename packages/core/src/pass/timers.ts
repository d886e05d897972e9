import { HOUR } from "../duration.ts";
import type { Instant } from "../time.ts";
import { type Pace, pacedAt } from "./pacing.ts";

/** Times and lengths are in milliseconds. `at` is when it next fires. */
export type Timer = { at: number; prompt?: string | undefined } & (
  | { kind: "heartbeat"; every: number }
  | { kind: "paced" }
);

export interface TimerWishes {
  board: Pace | "unplaced";
  /** Default: an hour. */
  heartbeat?: number;
  /** How far out an active board's one-shot goes: 15 to 60 minutes. Default: 30. */
  pace?: number;
  /** What each timer should say when it fires, from `wakePrompt`. */
  prompt?: string | undefined;
}

/**
 * Ensures one heartbeat and at most one paced one-shot, and never adds a second of either. Give it
 * the timers that are armed; arm what it says before you cancel what it says.
 *
 * @example const { arm, cancel } = planTimers(await host.timers(), { board: "active", prompt }, Date.now());
 */
export function planTimers<Armed extends Timer>(
  armed: readonly Armed[],
  wishes: TimerWishes,
  at: Instant,
): { arm: Timer[]; cancel: Armed[] } {
  const now = +at;
  const { board, heartbeat: every = HOUR, pace, prompt } = wishes;
  const current = (timer: Timer) => timer.prompt === prompt;
  const best = (timers: readonly Armed[]) => timers.find(current) ?? timers[0];

  // A heartbeat whose time has passed is deferred by a busy host, not broken. A one-shot's is stale.
  const heartbeat = best(armed.filter((timer) => timer.kind === "heartbeat" && timer.every === every));
  const oneShot = best(armed.filter((timer) => timer.kind === "paced" && timer.at > now));
  const heartbeatAt = heartbeat?.at ?? now + every;
  const oneShotAt = board === "static" ? undefined : (oneShot?.at ?? pacedAt(board, now, heartbeatAt, pace));

  const kept = [heartbeat, oneShotAt === undefined ? undefined : oneShot].filter(
    (timer) => timer && current(timer),
  );
  const arm: Timer[] = [];
  if (!heartbeat || !current(heartbeat))
    arm.push({ kind: "heartbeat", at: Math.max(now, heartbeatAt), every, prompt });
  if (oneShotAt !== undefined && !(oneShot && current(oneShot)))
    arm.push({ kind: "paced", at: oneShotAt, prompt });
  return { arm, cancel: armed.filter((timer) => !kept.includes(timer)) };
}
