/** The one way that time enters. A test swaps it for a virtual clock. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Calls `fire` once, `ms` from now. Returns a function that cancels it. */
  after(ms: number, fire: () => void): () => void;
}

/** `setTimeout` fires at once when given more than this. */
const LONGEST_TIMEOUT = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, fire) {
    let timer: ReturnType<typeof setTimeout>;
    const wait = (left: number) => {
      timer = setTimeout(
        left > LONGEST_TIMEOUT ? () => wait(left - LONGEST_TIMEOUT) : fire,
        Math.min(left, LONGEST_TIMEOUT),
      );
    };
    wait(Math.max(0, ms));
    return () => clearTimeout(timer);
  },
};
