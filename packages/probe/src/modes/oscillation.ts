export const LONGEST_CYCLE = 8;
const FEWEST_REPEATS = 3;

/**
 * The length of the cycle that a history of states ends in, if it ends in one: two or more distinct
 * states, gone through twice, with the last three polls each repeating it.
 */
export function cycleLength(history: readonly string[]): number | undefined {
  for (let length = 2; length <= LONGEST_CYCLE; length++) {
    const repeats = Math.max(length, FEWEST_REPEATS);
    const tail = history.slice(-(length + repeats));
    const cycles =
      tail.length === length + repeats &&
      tail.every((state, at) => at < length || state === tail[at - length]);
    if (cycles && new Set(tail).size > 1) return length;
  }
  return undefined;
}
