import fc from "fast-check";
import { expect, test } from "vitest";
import { anyBounds, anyHistory, replay } from "./history.ts";
import { model } from "./model.ts";

const time = (text) => text && Date.parse(text);
const byCheck = (a, b) => a.check.localeCompare(b.check);
const comparable = ({ at, event, check, seen, until, changes, quietUntil }) => ({
  ...{ at, event, check, seen, until, quietUntil },
  changes: changes?.map(({ check, to }) => ({ check, to })).sort(byCheck),
});

test("the gate journals what a naive model of its rules does, line by line", () => {
  const events = new Set();
  const agrees = fc.property(anyHistory, anyBounds, (polls, bounds) => {
    const lines = replay(polls, bounds)
      .flatMap(({ journal }) => journal)
      .filter(({ event }) => event !== "poll-failed")
      .map((line) => ({
        ...line,
        at: time(line.at),
        until: time(line.until),
        quietUntil: time(line.quietUntil),
      }));
    expect(lines.map(comparable)).toEqual(model(polls, bounds).map(comparable));
    for (const { event } of lines) events.add(event);
  });
  fc.assert(agrees, { seed: 1, numRuns: 600 });
  expect(events).toEqual(new Set(["baseline", "change", "repeat", "held", "ended"]));
});
