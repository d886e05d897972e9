import { failedReading, type Reading } from "@watch/core";
import fc from "fast-check";
import { type Bounds, createGate, observe } from "../src/index.ts";
import type { ModelBounds, Poll } from "./model.ts";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const START = Date.parse("2026-08-09T00:00:00Z");

/** The gate only compares fingerprints, so a text can stand for its own. `null` is a failed poll. */
export function readingOf(text: string | null): Reading {
  if (text === null) return failedReading("timed out", { at: START });
  return { measured: true, value: text, raw: text, text, fingerprint: `=${text}`, source: "test", at: "" };
}

export const readingsOf = ({ values }: Poll) =>
  Object.fromEntries(Object.entries(values).map(([check, text]) => [check, readingOf(text)]));

export const toBounds = ({
  budget,
  backoff,
  settle,
  confirm,
  dryStop,
  wakeCost,
}: ModelBounds & Pick<Bounds, "wakeCost">): Bounds => ({
  wakeCost,
  budget,
  backoff: `${backoff}ms`,
  settle: settle === Infinity ? "never" : `${settle}ms`,
  confirm: `${confirm}ms`,
  dryStop,
});

/** Every observation of a history, in order. */
export function replay(polls: Poll[], bounds: ModelBounds, between = (gate) => gate) {
  let gate = createGate(toBounds(bounds));
  return polls.map((poll) => {
    const observation = observe(between(gate), readingsOf(poll), poll.at);
    gate = observation.gate;
    return observation;
  });
}

const minutes = (...choices: number[]) => fc.constantFrom(...choices).map((amount) => amount * MINUTE);

/** Round numbers, so that limits are often met exactly. */
const gap = fc.oneof(
  { weight: 20, arbitrary: minutes(1, 5, 5, 10, 15) },
  { weight: 3, arbitrary: minutes(0, 30, 60, 120, 240) },
  { weight: 1, arbitrary: minutes(720, 1435, 1440, 1600) },
  { weight: 1, arbitrary: fc.integer({ min: 1, max: HOUR }) },
);
const KEEP = "keep";
const move = fc.constantFrom(KEEP, KEEP, KEEP, KEEP, "a", "a", "b", "b", "c", null);

export const anyHistory = fc
  .tuple(
    fc.constantFrom(["one"], ["one"], ["one", "constructor"], ["one", "two", "three"]),
    fc.array(fc.tuple(gap, move, move, move), { maxLength: 120, size: "max" }),
  )
  .map(([checks, steps]) => {
    let poll: Poll = { at: START, values: Object.fromEntries(checks.map((check) => [check, "a"])) };
    return steps.map(([gap, ...moves]) => {
      const values = checks.map((check, i) => [check, moves[i] === KEEP ? poll.values[check] : moves[i]]);
      poll = { at: poll.at + gap, values: Object.fromEntries(values) };
      return poll;
    });
  });

export const anyBounds: fc.Arbitrary<ModelBounds> = fc.record({
  budget: fc.constantFrom(1, 2, 3, 12),
  backoff: minutes(0, 5, 30, 30, 90, 300),
  settle: minutes(0, 10, 30, 30, 120, Infinity),
  confirm: minutes(0, 0, 0, 5, 20),
  dryStop: fc.constantFrom(undefined, undefined, undefined, 1, 3, 6),
});
