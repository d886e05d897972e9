import { type Pace, planTimers, type Timer } from "@watch/core";
import { sameJson } from "@watch/core/internal";
import { firesBetween, nextBeat, nextFire } from "@watch/probe/internal";
import { type Bookkeeping, type Decision, withReasons } from "../model/bookkeeping.ts";
import type { Reason } from "../model/reason.ts";
import type { Runbook } from "../model/runbook.ts";

type Timers = Bookkeeping["timers"];

const MAX_FOLLOW_UPS = 1000;

export function nextTimerAt({ heartbeatAt, pacedAt, followUps, schedules }: Timers): number {
  return Math.min(heartbeatAt, pacedAt ?? heartbeatAt, ...[...followUps, ...schedules].map(({ at }) => at));
}

/** Fires the timers that are due. The heartbeat moves straight on, so it is armed again before any check runs. */
export function fireTimers(
  book: Bookkeeping,
  runbook: Pick<Runbook, "checks" | "heartbeat">,
  now: number,
): Decision & { beat: boolean } {
  const { heartbeatAt, pacedAt, active, followUps } = book.timers;
  const beat = heartbeatAt <= now;
  const paced = pacedAt !== null && pacedAt <= now;
  const reasons = followUps
    .filter(({ at }) => at <= now)
    .map(({ note }): Reason => ({ event: "follow-up", reason: note, note }));
  // An active board gets no one-shot when the heartbeat comes sooner, so the heartbeat stands in for it.
  if (active && (paced || (beat && pacedAt === null)))
    reasons.push({ event: "paced", reason: "the board is active" });
  if (beat && book.passedAt !== null && Object.keys(runbook.checks).length === 0)
    reasons.push({ event: "heartbeat" });
  const { schedules, reasons: scheduled } = fireSchedules(book.timers.schedules, now);
  const timers = {
    schedules,
    heartbeatAt: beat ? nextBeat(heartbeatAt, runbook.heartbeat, now) : heartbeatAt,
    pacedAt: paced ? null : pacedAt,
    active,
    followUps: followUps.filter(({ at }) => at > now),
  };
  const fired = withReasons({ ...book, timers }, [...reasons, ...scheduled]);
  return { book: fired, beat, lazy: sameJson(timers, book.timers) };
}

/** The last step of a pass whose handler ran. A follow-up replaces any earlier one with the same note. */
export function ensureNextWake(
  timers: Timers,
  asked: { placed?: Pace | undefined; followUps: Timers["followUps"] },
  runbook: Pick<Runbook, "heartbeat" | "pace">,
  now: number,
): Timers {
  const board = asked.placed ?? (timers.active ? "active" : "unplaced");
  const armed: Timer[] = [{ kind: "heartbeat", at: timers.heartbeatAt, every: runbook.heartbeat }];
  if (timers.pacedAt !== null) armed.push({ kind: "paced", at: timers.pacedAt });
  const { arm, cancel } = planTimers(armed, { board, heartbeat: runbook.heartbeat, pace: runbook.pace }, now);
  const paced = [...armed.filter((timer) => !cancel.includes(timer)), ...arm].find(
    ({ kind }) => kind === "paced",
  );

  const followUps = new Map(
    [...timers.followUps, ...asked.followUps].map((followUp) => [followUp.note, followUp]),
  );
  return {
    ...timers,
    pacedAt: paced?.at ?? null,
    active: board === "active",
    followUps: [...followUps.values()].slice(-MAX_FOLLOW_UPS),
  };
}

type Schedules = Bookkeeping["timers"]["schedules"];

/** Arms each of the runbook's schedules that is not armed, and drops the rest. */
export function ensureSchedules(
  armed: Schedules,
  { schedules }: Pick<Runbook, "schedules">,
  now: number,
): Schedules {
  return Object.entries(schedules).flatMap(([name, cadence]) => {
    const at =
      armed.find((one) => one.name === name && sameJson(one.cadence, cadence))?.at ??
      nextFire(cadence, now, now);
    return at === undefined ? [] : [{ name, cadence, at }];
  });
}

/** A schedule that was slept through fires once, and says for how many times it stands. */
function fireSchedules(armed: Schedules, now: number): { schedules: Schedules; reasons: Reason[] } {
  const reasons: Reason[] = [];
  const schedules = armed.flatMap(({ name, cadence, at }) => {
    if (at > now) return [{ name, cadence, at }];
    const later = firesBetween(cadence, at, now);
    const missed = later === 0 ? 0 : later + 1;
    reasons.push({
      event: "schedule",
      reason: missed === 0 ? name : `${name}, ${missed} missed`,
      schedule: name,
      missed,
    });
    const next = nextFire(cadence, at, now);
    return next === undefined ? [] : [{ name, cadence, at: next }];
  });
  return { schedules, reasons };
}
