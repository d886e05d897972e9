import { type Clock, type Duration, type Instant, orThrow, parseDuration, toReading } from "@watch/core";

/** A clock that moves only when it is told to. */
export interface VirtualClock extends Clock {
  /** Lets time pass, firing each timer at its moment and letting what it started finish. */
  advance(by: Duration | number): Promise<void>;
  /** Sets the wall clock, forwards as after a sleep or backwards as after a correction. What is then due fires. */
  jumpTo(at: Instant): Promise<void>;
}

interface Timer {
  at: number;
  fire(): void;
}

/** Captured at import, so that a test runner's fake timers cannot stall the clock. */
const nextTurn = globalThis.setImmediate ?? setTimeout;

/** Resolves once every chain of promises that waits on nothing outside has run to its end. */
export const drained = () => new Promise<void>((resolve) => void nextTurn(() => resolve()));

/** `settle` is awaited after each timer. Give one if the code under test waits on real I/O. */
export function virtualClock(
  start: Instant = Date.UTC(2026, 0, 1),
  settle: () => Promise<void> = drained,
): VirtualClock {
  let now = +start;
  const timers = new Set<Timer>();

  const runUntil = async (end: number) => {
    // The first hash in a process compiles WebAssembly, which takes real time.
    await toReading("");
    await settle();
    for (;;) {
      let next: Timer | undefined;
      for (const timer of timers) if (timer.at <= end && (!next || timer.at < next.at)) next = timer;
      if (!next) break;
      timers.delete(next);
      now = Math.max(now, next.at);
      next.fire();
      await settle();
    }
    now = end;
  };

  return {
    now: () => now,
    after(ms, fire) {
      const timer = { at: now + Math.max(0, ms), fire };
      timers.add(timer);
      return () => void timers.delete(timer);
    },
    advance: (by) => runUntil(now + (typeof by === "number" ? by : orThrow(parseDuration(by)))),
    jumpTo(at) {
      // As with real timers, setting the clock back does not lengthen a wait that has begun.
      for (const timer of timers) timer.at += Math.min(0, +at - now);
      now = +at;
      return runUntil(now);
    },
  };
}
