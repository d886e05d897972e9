import type { Measured, Reading } from "@watch/core";
import { formatTime, own, SECOND, sameJson } from "@watch/core/internal";
import { type Gate, type GateWake, observe } from "@watch/probe";
import { firesBetween, nextFire } from "@watch/probe/internal";
import { type Bookkeeping, withReasons } from "../books/bookkeeping.ts";
import type { Decision } from "../books/books.ts";
import type { Entry } from "../books/journal.ts";
import type { Reason } from "../books/reason.ts";
import { describeAction } from "../pass/intervention.ts";
import { lookForLifts } from "../pass/lifting.ts";
import { holds, pollProbe } from "./poll-probe.ts";
import type { Run } from "./run.ts";

/** Shorter silences are a busy machine, and not worth a line in the journal. */
const SHORTEST_GAP = 10 * SECOND;

const LOOK_FOR_LIFTS_EVERY = 30 * SECOND;

interface Poll {
  startedAt: number;
  readings: Record<string, Reading>;
  stop: boolean;
}

/** How early a poll may be and still count as the one that is due. A caller on a timer of its own is never exact. */
export function slack({ profile }: Bookkeeping): number {
  return Math.min(5 * SECOND, (profile.interval ?? 0) / 10);
}

/** Puts one poll through the gate, and queues its wake if there is one. */
export function takePoll(book: Bookkeeping, { startedAt, readings, stop }: Poll, now: number): Decision {
  const dueAt = book.nextPollAt;
  const early = dueAt === null || startedAt < dueAt - slack(book);
  const nextPollAt = early ? dueAt : (nextFire(book.profile.cadence, dueAt, now) ?? null);
  const lastAt = book.gate.polledAt ?? startedAt;
  // Another process polled while this one was waiting for its probes, and has the newer readings.
  const overtaken = lastAt > startedAt && lastAt <= now;
  if (book.end || book.gate.ended) return { book: { ...book, nextPollAt: null }, lazy: true };
  if (overtaken) return { book: { ...book, nextPollAt }, lazy: true };

  const busy = book.wake !== null || book.queued.moves.length > 0;
  const busyUntil = busy ? Math.max(now, book.lease?.until ?? book.wake?.retryAt ?? now) : undefined;
  const {
    gate,
    wake,
    moves,
    journal: events,
  } = observe(book.gate, readings, Math.min(startedAt, now), { stop, busyUntil });
  const gap = gapBefore(book, startedAt);
  const polled = {
    ...book,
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
  if (!wake) return { book: polled, journal, lazy: journal.length === 0 && !mustBeSaved(book.gate, gate) };

  const queued = { ...book.queued, moves: [...book.queued.moves, ...moves] };
  const acted = wake.event === "outcome" ? [] : book.acted;
  return {
    book: withReasons({ ...polled, queued, acted, nextPollAt: gate.ended ? null : nextPollAt }, [
      reasonFor(wake, book),
    ]),
    journal,
  };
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
 * A threshold's clocks must survive a crash. And a stored failure must not outlast its recovery, or
 * after a crash the next lone one would count as a second.
 */
function mustBeSaved(before: Gate, after: Gate): boolean {
  for (const name in before.tracks) {
    const [was, is] = [before.tracks[name], after.tracks[name]];
    if ((was?.failing && !is?.failing) || !sameJson(was?.cursor, is?.cursor)) return true;
  }
  return false;
}

/** Runs a watch's checks. A poll that is asked for while one is running joins it, so polls never overlap. */
export class Poller {
  /** The last value of each check, with its raw form, which is not stored. */
  readonly latest = new Map<string, Measured>();
  /** Set to ask for a poll that begins after now. */
  triggered = false;
  hasPolled = false;
  #lookedAt = Number.NEGATIVE_INFINITY;
  #running: Promise<void> | undefined;

  poll(run: Run): Promise<void> {
    this.#running ??= this.#poll(run).finally(() => {
      this.#running = undefined;
    });
    return this.#running;
  }

  async #poll(run: Run): Promise<void> {
    const { runbook, books, clock, signal } = run;
    const startedAt = clock.now();
    this.triggered = false;
    // Asked first, so that the last wake carries the state that made it hold.
    const stop = runbook.stopWhen !== undefined && holds(await pollProbe(run, runbook.stopWhen)) === true;
    const readings: Poll["readings"] = {};
    for (const [name, probe] of Object.entries(runbook.checks)) {
      const track = own(books.book.gate.tracks, name);
      const reading = await pollProbe(run, probe, (track?.stream ?? track)?.cursor);
      if (reading.measured) this.latest.set(name, reading);
      readings[name] = reading;
    }
    if (signal.aborted) return;
    await books.update((book, now) => takePoll(book, { startedAt, readings, stop }, now));
    this.hasPolled = true;
    if (books.book.forbidden.length === 0 || Math.abs(startedAt - this.#lookedAt) < LOOK_FOR_LIFTS_EVERY)
      return;
    this.#lookedAt = startedAt;
    await lookForLifts(run);
  }
}
