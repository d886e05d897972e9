/** The one way that time enters. A test swaps it for a virtual clock. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Calls `fire` once, `ms` from now. Returns a function that cancels it. */
  after(ms: number, fire: () => void): () => void;
}

/** A timer does not run while the machine sleeps, and overflows after 24 days, so a long wait is taken in steps. */
const STEP = 60_000;

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, fire) {
    if (ms > STEP) return inSteps(ms, fire);
    const timer = setTimeout(fire, Math.max(0, ms));
    return () => clearTimeout(timer);
  },
};

function inSteps(ms: number, fire: () => void): () => void {
  const dueAt = Date.now() + ms;
  let timer: ReturnType<typeof setTimeout>;
  const wait = (left: number) => {
    const again = () => wait(Math.max(0, Math.min(left - STEP, dueAt - Date.now())));
    timer = left > STEP ? setTimeout(again, STEP) : setTimeout(fire, left);
  };
  wait(ms);
  return () => clearTimeout(timer);
}
