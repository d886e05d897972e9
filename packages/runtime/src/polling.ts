import type { Measured, Reading } from "@watch/core";
import { own } from "@watch/core/internal";
import { type Gate, observe, type Probe, poll } from "@watch/probe";
import type { Bookkeeping } from "./bookkeeping.ts";
import type { Decision } from "./books.ts";
import { joinReasons, type Reason } from "./reason.ts";
import type { Run } from "./run.ts";

interface Poll {
  startedAt: number;
  readings: Record<string, Reading>;
  stop: boolean;
}

/** Yes or no from a condition's reading, or `undefined` if it cannot be measured. */
export function holds(reading: Reading): boolean | undefined {
  if (!reading.measured) return undefined;
  if (typeof reading.value === "boolean") return reading.value;
  return reading.exit === 0 ? true : reading.exit === 1 ? false : undefined;
}

/** Puts one poll through the gate, and queues its wake if there is one. */
export function takePoll(book: Bookkeeping, { startedAt, readings, stop }: Poll, now: number): Decision {
  const { interval } = book.profile;
  const dueAt = book.nextPollAt;
  const nextPollAt =
    dueAt === null || interval === null || startedAt < dueAt ? dueAt : nextSlot(dueAt, interval, now);
  const lastAt = book.gate.polledAt ?? startedAt;
  // Another process polled while this one was waiting for its probes, and has the newer readings.
  if (book.end || (lastAt > startedAt && lastAt <= now)) return { book: { ...book, nextPollAt }, lazy: true };

  const busy = book.wake !== null || book.queued.moves.length > 0;
  const busyUntil = busy ? Math.max(now, book.lease?.until ?? book.wake?.retryAt ?? now) : undefined;
  const { gate, wake, moves, journal } = observe(book.gate, readings, Math.min(startedAt, now), {
    stop,
    busyUntil,
  });
  const polled = { ...book, gate, polls: book.polls + 1, polledAt: now, nextPollAt };
  const quiet = journal.filter((event) => !event.wake);
  if (!wake) return { book: polled, journal: quiet, lazy: quiet.length === 0 && !recovered(book.gate, gate) };

  const reason: Reason =
    wake.event === "change"
      ? { event: "change", quietUntil: wake.quietUntil }
      : { event: wake.event, reason: wake.reason };
  const queued = {
    reasons: joinReasons(book.queued.reasons, [reason]),
    moves: [...book.queued.moves, ...moves],
  };
  return { book: { ...polled, queued, nextPollAt: gate.ended ? null : nextPollAt }, journal: quiet };
}

/** Keeps the beat. However many slots were missed, only one poll has run for them. */
export function nextSlot(last: number, interval: number, now: number): number {
  return last + (Math.floor(Math.max(0, now - last) / interval) + 1) * interval;
}

/** A stored failure must not outlast its recovery, or after a crash the next lone one would count as a second. */
function recovered(before: Gate, after: Gate): boolean {
  for (const name in before.tracks) {
    if (before.tracks[name]?.failing && !after.tracks[name]?.failing) return true;
  }
  return false;
}

/** Runs a watch's checks. A poll that is asked for while one is running joins it, so polls never overlap. */
export class Poller {
  /** The last value of each check, with its raw form, which is not stored. */
  readonly latest = new Map<string, Measured>();
  #running: Promise<void> | undefined;

  poll(run: Run): Promise<void> {
    this.#running ??= this.#poll(run).finally(() => {
      this.#running = undefined;
    });
    return this.#running;
  }

  async #poll({ runbook, books, dir, signal }: Run): Promise<void> {
    const { clock } = books;
    const startedAt = clock.now();
    const measure = (probe: Probe, name = "") =>
      poll(probe, { clock, signal, dir, cursor: own(books.book.gate.tracks, name)?.stream?.cursor });

    // Asked first, so that the last wake carries the state that made it hold.
    const stop = runbook.stopWhen !== undefined && holds(await measure(runbook.stopWhen)) === true;
    const readings: Poll["readings"] = {};
    for (const [name, probe] of Object.entries(runbook.checks)) {
      const reading = await measure(probe, name);
      if (reading.measured) this.latest.set(name, reading);
      readings[name] = reading;
    }
    if (!signal.aborted)
      await books.update((book, now) => takePoll(book, { startedAt, readings, stop }, now));
  }
}
