import { WatchError } from "@watch/core";
import { formatTime, hideCredentials, ownKey, sameJson } from "@watch/core/internal";
import { reconfigure } from "@watch/ping";
import { nextBeat, usualInterval } from "@watch/probe/internal";
import { type Bookkeeping, type Decision, newBookkeeping, nothingQueued } from "../model/bookkeeping.ts";
import { isOutdated } from "../model/declared-lines.ts";
import { inboxOf } from "../model/inbox.ts";
import type { Wake } from "../model/journal.ts";
import type { Runbook } from "../model/runbook.ts";
import { settleInboxes, unreadInboxes } from "./inbox.ts";
import { thresholdOf } from "./thresholds.ts";
import { ensureSchedules } from "./timers.ts";

/** Brings the bookkeeping into line with the runbook, which may have been edited since it last ran. */
export function adopt(book: Bookkeeping, runbook: Runbook, now: number): Bookkeeping {
  const checks = Object.fromEntries(
    Object.entries(runbook.checks).map(([name, { source }]) => [name, source]),
  );
  const polled = Object.keys(checks).length > 0 || runbook.stopWhen !== undefined;
  const profile = {
    goal: runbook.description && hideCredentials(runbook.description),
    interval: (polled && usualInterval(runbook.every)) || null,
    cadence: runbook.every,
    heartbeat: runbook.heartbeat,
    latency: runbook.latency,
    maxSpend: runbook.maxSpend,
    actions: isOutdated(book, runbook) ? book.profile.actions : summarise(runbook.actions),
    checks,
    inboxes: inboxesIn(runbook.checks),
    thresholds: Object.entries(runbook.checks).flatMap(([name, probe]) => (thresholdOf(probe) ? [name] : [])),
  };
  const { sinks, policy } = runbook.pings;
  const { gate, pings, timers } = book;
  const schedules = ensureSchedules(timers.schedules, runbook, now);
  const kept = Object.entries(gate.tracks).filter(([name, { inSet }]) =>
    Object.hasOwn(checks, inSet?.check ?? name),
  );
  if (
    // An owner with an older runbook may have polled a check since it was dropped.
    kept.length === Object.keys(gate.tracks).length &&
    sameJson(
      [profile, runbook.bounds, sinks, policy, schedules],
      [book.profile, gate.bounds, pings.sinks, pings.policy, timers.schedules],
    )
  )
    return book;

  const dropped = Object.keys(book.profile.checks).filter((name) => !Object.hasOwn(checks, name));
  return {
    ...book,
    profile,
    ...(!sameJson(profile.actions, book.profile.actions) && { definedAt: runbook.definedAt }),
    gate: { ...gate, bounds: runbook.bounds, tracks: Object.fromEntries(kept) },
    pings: reconfigure(pings, runbook.pings),
    nextPollAt: polled && !book.end ? now : null,
    timers: { ...timers, schedules, heartbeatAt: Math.min(book.timers.heartbeatAt, now + runbook.heartbeat) },
    edits: [...book.edits, ...dropped.map((name) => ({ key: ownKey("board", name), line: null }))],
  };
}

function inboxesIn(checks: Runbook["checks"]): Bookkeeping["profile"]["inboxes"] {
  const inboxes = Object.entries(checks).flatMap(([name, probe]) => {
    const options = inboxOf(probe);
    return options ? [[name, options] as const] : [];
  });
  return inboxes.length > 0 ? Object.fromEntries(inboxes) : undefined;
}

function summarise(actions: Runbook["actions"]): Bookkeeping["profile"]["actions"] {
  const summaries = Object.entries(actions).map(
    ([name, { command, commands, subjects, approval, limit }]) =>
      [
        name,
        {
          command: command && hideCredentials(command),
          commands,
          subjects,
          guarded: approval !== undefined || limit !== undefined,
          approval: approval !== undefined,
        },
      ] as const,
  );
  return summaries.length > 0 ? Object.fromEntries(summaries) : undefined;
}

/** Why the copy that a move leaves behind has ended. Arming it would make two of the watch. */
export const MOVED = "it was moved to another store";

export function arm(before: Bookkeeping, runbook: Runbook, now: number): Decision {
  if (before.end?.reason === MOVED) throw endedError(before.watch, before.end);
  const book = adopt(before, runbook, now);
  const reopened = book.end && {
    end: null,
    timers: { ...newBookkeeping(book.watch, now).timers, schedules: ensureSchedules([], runbook, now) },
    gate: { ...book.gate, ended: false, dry: 0 },
  };
  const nextPollAt = book.profile.interval === null ? null : now;
  // It may be run in another way next. A long-lived owner that is still there says so again.
  const armed = ownedBy({ ...book, ...reopened, armedAt: now, nextPollAt }, { longLived: false });
  return { book: settleInboxes(armed), journal: [{ event: "armed" }] };
}

/** Timers and queued wakes are dropped. The ledger, the archive and unhandled events stay. */
export function disarm(book: Bookkeeping, now: number): Decision & { disarmed: boolean } {
  if (book.end?.event === "gone") return { book, disarmed: false };
  const end = { event: "gone", reason: "the watch was disarmed", at: now } as const;
  const dropped = { queued: nothingQueued, wake: null, lease: null, nextPollAt: null };
  return {
    book: { ...unreadInboxes(book), ...dropped, end },
    journal: [goneWake(book.watch, end)],
    disarmed: true,
  };
}

/**
 * A new owner drops any attempt that the last one was running or had handed over, though an agent's pass
 * goes on. It judges the spend afresh, since the limit may have been raised.
 */
export function takeOver(
  before: Bookkeeping,
  last?: { polls: number; polledAt: number },
  keepsAwaiting = false,
): Bookkeeping {
  let book = before;
  if (last && last.polls > book.polls) book = { ...book, polls: last.polls, polledAt: last.polledAt };
  const goesOn = book.lease?.holder === "agent" || (keepsAwaiting && book.lease?.holder === "awaiting");
  if (book.lease && !goesOn) book = { ...book, lease: null };
  return book.brakedUntil === null ? book : { ...book, brakedUntil: null };
}

/**
 * A new watch's first pass is due anyway, so its heartbeat can move on in the commit that starts it, and not in one of
 * its own. The first beat stays if the pass is put off, or if `afterHeartbeat` waits for it.
 */
export function withFirstBeat(book: Bookkeeping, runbook: Runbook, now: number): Bookkeeping {
  const { timers, passedAt } = book;
  if (passedAt !== null || timers.heartbeatAt > now || runbook.startAfter > 0 || runbook.afterHeartbeat)
    return book;
  return {
    ...book,
    timers: { ...timers, heartbeatAt: nextBeat(timers.heartbeatAt, runbook.heartbeat, now) },
  };
}

/** Records whether the owner means to stay. It gives the same book if that is recorded already. */
export function ownedBy(
  book: Bookkeeping,
  owner: { longLived?: boolean; loadedAt?: number; yields?: boolean | undefined },
): Bookkeeping {
  const { longLived, wantedUntil, ...rest } = book;
  const next = owner.longLived ? { loadedAt: owner.loadedAt, yields: owner.yields } : undefined;
  if (sameJson(longLived, next) && wantedUntil === undefined) return book;
  return next ? { ...rest, longLived: next } : rest;
}

/** A long-lived owner's last word, which tells a stop from a crash. */
export function signOff(book: Bookkeeping, now: number): Bookkeeping {
  return book.end ? book : { ...book, longLived: { stoppedAt: now } };
}

export function goneWake(watch: string, { reason, at }: { reason?: string | undefined; at: number }): Wake {
  const gone = { event: "gone", reason } as const;
  const id = `${watch}-${at.toString(36)}-gone`;
  return { ...gone, wake: true, watch, at: formatTime(at), id, attempt: 1, reasons: [gone], changes: [] };
}

export function endedError(watch: string, { event, reason }: NonNullable<Bookkeeping["end"]>): WatchError {
  if (reason === MOVED)
    return new WatchError("disarmed", `${watch} was moved to another store. Use it there, or move it back.`);
  const how = event === "gone" ? "is disarmed" : `has ended (${reason})`;
  return new WatchError(
    event === "gone" ? "disarmed" : "ended",
    `${watch} ${how}. Reopen it with \`watchctl arm ${watch}\`.`,
  );
}
