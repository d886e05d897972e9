import { expect, test } from "vitest";
import { ask, evidenceOf, hop, NOW, spend, verdict } from "../test/rows.ts";
import { itemise, measure } from "./index.ts";

const evidence = evidenceOf(
  ask("a", { world: "north" }),
  ask("b", { world: "south" }),
  verdict("a", "A"),
  verdict("b", "F"),
  hop("a", "whole", NOW - 5000, 5000),
  hop("a", "search", NOW - 1000, 1000, false),
  spend("a", 0.1),
  spend("b", 0.2, { agent: "scribe", model: "large", hop: "draft" }),
  spend(null, 0.4),
);

test.each([
  ["world", "default 0.4, south 0.2, north 0.1"],
  ["agent", "echo 0.5, scribe 0.2"],
  ["model", "small 0.5, large 0.2"],
  ["ask", "null 0.4, b 0.2, a 0.1"],
  ["hop", "null 0.4, draft 0.2, search 0.1, whole 0"],
])("spend by %s comes dearest first, in exact decimals", (by, expected) => {
  const { total, items } = itemise(evidence, by);
  expect([total, items.map(({ name, usd }) => `${name} ${usd}`).join(", ")]).toEqual(["0.7", expected]);
});

test("a hop has its runs, its time and its failures", () => {
  expect(itemise(evidence, "hop").items[2].hops).toEqual({ runs: 1, ms: 1000, failed: 1 });
});

test("each world has its own five, and the whole is their roll-up", () => {
  const trust = (of) => measure(of, NOW).trust.value;
  expect([...evidence.byWorld()].map(([name, world]) => [name, trust(world)])).toEqual([
    ["default", null],
    ["north", 1],
    ["south", 0],
  ]);
  expect(trust(evidence)).toBe(0.5);
});
