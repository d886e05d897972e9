import type { Reading } from "@watch/core";
import { formatTime, type Hide, MINUTE, own, SECOND, sameJson } from "@watch/core/internal";
import { type Gate, type GateWake, nextDeadline, type ObserveOptions, observe } from "@watch/probe";
import { firesBetween, isGaining, isShortOfWakes, nextFire } from "@watch/probe/internal";
import { type Bookkeeping, type Decision, withReasons } from "../model/bookkeeping.ts";
import { describeAction } from "../model/intervention.ts";
import type { Entry } from "../model/journal.ts";
import type { Reason } from "../model/reason.ts";
import { reviewAfterPoll } from "./approvals.ts";

/** Shorter silences are a busy machine, and not worth a line in the journal. */
const SHORTEST_GAP = 10 * SECOND;

export interface Poll {
  startedAt: number;
  readings: Record<string, Reading>;
  stop: boolean;
  hide: Hide;
  matters?: ObserveOptions["matters"];
  /** Set if an event was pushed after the poll began, so that another is owed. */
  pushedMeanwhile?: boolean;
}

/** How early a poll may be and still count as the one that is due. A caller on a timer of its own is never exact. */
export function slack({ profile }: Bookkeeping): number {
  return Math.min(5 * SECOND, (profile.interval ?? 0) / 10);
}

/** Puts one poll through the gate, queues its wake if there is one, and withdraws the approvals that it outdates. */
export function takePoll(before: Bookkeeping, poll: Poll, now: number): Decision {
  const observed = before.newsHeld ? observeHeld(before, poll, now) : observePoll(before, poll, now);
  if (!before.approvals?.length || observed.book.polls === before.polls) return observed;
  const { book, journal = [] } = reviewAfterPoll(observed.book, poll.readings, now);
  return book === observed.book ? observed : { book, journal: [...(observed.journal ?? []), ...journal] };
}

function observeHeld(before: Bookkeeping, poll: Poll, now: number): Decision {
  const { book, journal } = observePoll(before, poll, now);
  return { book: { ...book, newsHeld: (poll.pushedMeanwhile && !book.gate.ended) || undefined }, journal };
}

function observePoll(
  book: Bookkeeping,
  { startedAt, readings, stop, hide, matters }: Poll,
  now: number,
): Decision {
  const dueAt = book.nextPollAt;
  const early = dueAt === null || startedAt < dueAt - slack(book);
  const nextPollAt = early ? dueAt : (nextFire(book.profile.cadence, dueAt, now) ?? null);
  const lastAt = book.gate.polledAt ?? startedAt;
  // Another process polled while this one was waiting for its probes, and has the newer readings.
  const overtaken = lastAt > startedAt && lastAt <= now;
  if (book.end || book.gate.ended) return { book: { ...book, nextPollAt: null }, lazy: true };
  if (overtaken) return { book: { ...book, nextPollAt }, lazy: true };

  const gap = gapBefore(book, startedAt);
  const forDeadline = early && (book.gaining || (deadlineAt(book) ?? Number.POSITIVE_INFINITY) <= now);
  const busyUntil = isBusy(book) ? Math.max(now, book.lease?.until ?? book.wake?.retryAt ?? now) : undefined;
  const {
    gate,
    wake,
    moves,
    journal: events,
  } = observe(book.gate, readings, Math.min(startedAt, now), {
    stop,
    busyUntil,
    afterGap: gap !== undefined,
    forDeadline,
    hide,
    matters,
  });
  const gaining = isGaining(book.gate, gate);
  const polled = {
    ...book,
    ...((gaining || book.gaining) && { gaining: (gaining && !gate.ended) || undefined }),
    at: now,
    gate,
    polls: book.polls + 1,
    polledAt: now,
    nextPollAt,
    gap: gap ?? book.gap,
  };
  const journal: Entry[] = events.filter((event) => !event.wake);
  if (gap)
    journal.unshift({ event: "gap", from: formatTime(gap.from), to: formatTime(gap.to), missed: gap.missed });
  if (!wake)
    return {
      book: polled,
      journal,
      lazy:
        journal.length === 0 &&
        !book.gaining &&
        !mustBeSaved(book.gate, gate) &&
        deadlineAt(book) === deadlineAt(polled),
    };

  const queued = { ...book.queued, moves: [...book.queued.moves, ...moves] };
  const acted = wake.event === "outcome" ? [] : book.acted;
  return {
    book: withReasons({ ...polled, queued, acted, nextPollAt: gate.ended ? null : nextPollAt }, [
      reasonFor(wake, book),
    ]),
    journal,
  };
}

function isBusy({ wake, queued }: Bookkeeping): boolean {
  return wake !== null || queued.moves.length > 0;
}

/**
 * Whether a stream's next poll should read to its end, and count what one wake cannot hold. A burst is told whole, a
 * wake at a time, for as long as wakes are to be had and it is over before the cadence calls for the next poll.
 */
export function mustCatchUp(book: Bookkeeping, check: string, now: number): boolean {
  if (isBusy(book) || isShortOfWakes(book.gate, check, now)) return true;
  const dueAt = book.nextPollAt ?? (book.polledAt ?? now) + MINUTE;
  return own(book.gate.tracks, check)?.stream?.behindBytes !== undefined && now >= dueAt - slack(book);
}

/**
 * When a poll is owed apart from the cadence: for held news, for a stream that is behind, or for a deadline that a
 * trigger or a cron would not meet.
 */
export function extraPollAt(book: Bookkeeping): number | undefined {
  return book.newsHeld || (book.gaining && !book.end && !isBusy(book)) ? 0 : deadlineAt(book);
}

export function deadlineAt({ profile, gate, end }: Bookkeeping): number | undefined {
  return profile.cadence.kind === "interval" || end ? undefined : nextDeadline(gate);
}

function reasonFor(wake: GateWake, { acted }: Bookkeeping): Reason {
  switch (wake.event) {
    case "change":
      return { event: "change", quietUntil: wake.quietUntil };
    case "outcome": {
      const after = `after ${acted.map(describeAction).join(", ")}`;
      const reason = wake.changes.length > 0 ? after : `${after}, nothing changed`;
      return { event: "outcome", reason, interventions: acted, quietUntil: wake.quietUntil };
    }
    default:
      return { event: wake.event, reason: wake.reason };
  }
}

function gapBefore({ polledAt, profile: { cadence } }: Bookkeeping, startedAt: number) {
  if (polledAt === null || startedAt - polledAt < SHORTEST_GAP) return undefined;
  const missed = firesBetween(cadence, polledAt, startedAt);
  return missed < 2 ? undefined : { from: polledAt, to: startedAt, missed };
}

/**
 * A threshold's clocks and a turn of health must survive a crash. And a stored failure must not outlast its recovery, or
 * after a crash the next lone one would count as a second. How far behind a log is must be stored for `status` to see it,
 * as must a change that does not matter, which leaves nothing in the journal.
 */
function mustBeSaved(before: Gate, after: Gate): boolean {
  for (const name in before.tracks) {
    const [was, is] = [before.tracks[name], after.tracks[name]];
    if ((was?.failing && !is?.failing) || !sameJson(was?.cursor, is?.cursor)) return true;
    if (was?.state?.fingerprint !== is?.state?.fingerprint) return true;
    if (was?.stream?.behindBytes !== is?.stream?.behindBytes) return true;
    if (was?.health?.spells.present.state !== is?.health?.spells.present.state) return true;
  }
  return false;
}
