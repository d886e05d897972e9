/** The one way that time enters. A test swaps it for a virtual clock. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Calls `fire` once, `ms` from now. Returns a function that cancels it. */
  after(ms: number, fire: () => void): () => void;
}

/** Timers pause while the machine sleeps, and overflow after 24 days, so a long wait checks the time this often. */
const STEP = 60_000;

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, fire) {
    if (ms > STEP) return waitLong(ms, fire);
    const timer = setTimeout(fire, Math.max(0, ms));
    return () => clearTimeout(timer);
  },
};

interface LongWait {
  /**
   * A wait ends when either clock says so: the wall clock runs through a sleep, and the monotonic one is never
   * set back.
   */
  wallAt: number;
  steadyAt: number;
  fire(): void;
  cancel?: () => void;
}

/** Long waits share one timer, so that ten thousand idle watches wake the process once a minute. */
const longWaits = new Set<LongWait>();
let stepper: ReturnType<typeof setInterval> | undefined;

function waitLong(ms: number, fire: () => void): () => void {
  const wait: LongWait = { wallAt: Date.now() + ms, steadyAt: performance.now() + ms, fire };
  longWaits.add(wait);
  stepper ??= setInterval(step, STEP);
  return () => {
    wait.cancel?.();
    forget(wait);
  };
}

function step(): void {
  const [wall, steady] = [Date.now(), performance.now()];
  for (const wait of longWaits) {
    const left = Math.min(wait.wallAt - wall, wait.steadyAt - steady);
    if (left > STEP) continue;
    forget(wait);
    wait.cancel = systemClock.after(Math.ceil(left), wait.fire);
  }
}

function forget(wait: LongWait): void {
  longWaits.delete(wait);
  if (longWaits.size > 0) return;
  clearInterval(stepper);
  stepper = undefined;
}
