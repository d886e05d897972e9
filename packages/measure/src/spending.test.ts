import { expect, test } from "vitest";
import { ask, DAY, evidenceOf, hop, NOW, spend } from "../test/rows.ts";
import { itemise } from "./index.ts";
import { spendingToday } from "./spending.ts";

const unpriced = (id) => ({ ...hop(id, "step", NOW, 0), model: "new", unpriced: true });

test.each([
  [[spend("a", 1, { at: NOW - DAY })], undefined],
  [[spend("a", 0.1), spend("a", 0.2), spend("b", 1)], "$1.30 of $5.00 today, $0.65 a wake over 2 wakes"],
  [[ask("chat"), spend("chat", 0.00002), spend(null, 0.00001)], "$0.00003 of $5.00 today"],
  [
    [spend("a", 0.1), unpriced("b"), unpriced("none")],
    "at least $0.10 of $5.00 today, at least $0.05 a wake over 2 wakes, 2 calls of unknown price",
  ],
  [
    [unpriced("a")],
    "an unknown amount of $5.00 today, an unknown amount a wake over 1 wake, 1 call of unknown price",
  ],
])("the day's spend never reads as zero when it is small or unknown (%#)", (rows, words) => {
  expect(spendingToday(evidenceOf(...rows), NOW, "5")?.words).toBe(words);
});

test.each([
  ["world", "default"],
  ["agent", "echo"],
  ["model", "new"],
  ["ask", "a"],
  ["hop", "step"],
])("a call of unknown price is itemised by %s, and is no run of a hop", (by, name) => {
  const [item, ...others] = itemise(evidenceOf(ask("a"), unpriced("a")), by).items;
  expect([item.name, item.unpriced, item.hops, others]).toEqual([name, 1, undefined, []]);
});
