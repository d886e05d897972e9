/** The one way that time enters. A test swaps it for a virtual clock. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Calls `fire` once, `ms` from now. Returns a function that cancels it. */
  after(ms: number, fire: () => void): () => void;
}

/** A timer does not run while the machine sleeps, and overflows after 24 days, so a long wait is looked at this often. */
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
  /** It ends by the wall clock, which runs through a sleep, or by the steady one, which is never set back. */
  wallAt: number;
  steadyAt: number;
  fire(): void;
  cancel?: () => void;
}

/** They share one timer, so that ten thousand idle watches wake the process once a minute. */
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
