import { expect, test } from "vitest";
import { ask, DAY, evidenceOf, HOUR, NOW, SECOND, spend, thumb, verdict } from "../test/rows.ts";
import { measure, metricsOf, ratio, renderCard } from "./index.ts";

const five = (...rows) => measure(evidenceOf(...rows), NOW);

test("the card says how many are measured, each in words, and how the thresholds stand", () => {
  const rows = [..."ABCAD"].flatMap((grade, id) => [ask(id), verdict(id, grade)]);
  expect(renderCard(five(...rows), ["green", "red", "green", "rested"]).split("\n")).toEqual([
    "3 of 5 measured · target 1.0",
    "trust: 0.8000 — 4 of 5 graded replies passed",
    "recall: 1.0000 — 5 of 5 served asks have a marker",
    "efficiency: 1.0000 — 5 of 5 replies of the last day came in time",
    "experience: unknown — no thumbs given yet",
    "cost: unknown — nothing spent yet",
    "watches: 2 green · 1 red · 1 rested",
  ]);
});

test("with no evidence all five are unknown, which is neither 0 nor 1", () => {
  expect(Object.values(five()).map(({ known, value }) => [known, value])).toEqual(
    Array(5).fill([false, null]),
  );
  expect(renderCard(five())).toMatch(/^nothing measured yet\n/);
});

test("a consumer's own measurement has its counts and its sentence, and a shortfall never shows as 1.0000", () => {
  const links = (numerator, denominator) =>
    ratio({ numerator, denominator, counted: "links resolved", unknown: "none checked" });
  expect(links(99_999, 100_000)).toEqual({
    known: true,
    value: 0.99999,
    numerator: 99_999,
    denominator: 100_000,
    words: "0.9999 — 99999 of 100000 links resolved",
  });
  expect(links("0.99999999999999999999", "1").value).toBeLessThan(1);
  expect(renderCard({ links: links(0, 0) })).toContain("links: unknown — none checked");
});

test("trust takes each reply's latest live verdict, and never a trial's", () => {
  const { trust } = five(
    verdict("regraded", "c", { at: NOW }),
    verdict("regraded", "F", { at: NOW - HOUR }),
    verdict("tried", "D", { at: NOW - HOUR, trial: "false" }),
    verdict("tried", "A", { at: NOW, trial: "arm-2" }),
    verdict("only-tried", "A", { trial: true }),
    verdict("undated", "A"),
    verdict("undated", "E"),
  );
  expect(trust).toMatchObject({ numerator: 1, denominator: 3 });
});

test("recall is over served asks, and a repeated ask counts once", () => {
  const waiting = { repliedAt: null, marker: "" };
  const { recall } = five(
    ask("a"),
    ask("a"),
    ask("a", waiting),
    ask("b", { marker: null }),
    ask("c", waiting),
  );
  expect(recall).toMatchObject({ numerator: 1, denominator: 2 });
});

test.each([
  ["chat", 30],
  ["work", 180],
  ["event", 180],
])("a reply on the %s edge may take %i s and no longer", (edge, seconds) => {
  const took = seconds * SECOND;
  expect(five(ask("a", { edge, took }), ask("b", { edge, took: took + 1 })).efficiency.value).toBe(0.5);
});

test("efficiency is over the replies of the last day", () => {
  expect(five(ask("old", { ago: DAY }), ask("future", { ago: -1 })).efficiency.value).toBeNull();
  expect(five(ask("slow", { ago: DAY - 1, took: HOUR })).efficiency.value).toBe(0);
});

test("a declared latency class holds for its own agent alone", () => {
  const evidence = evidenceOf(ask("a", { took: HOUR }), ask("b", { took: HOUR, agent: "constructor" }));
  expect(measure(evidence, NOW, { latency: { echo: { chat: "1h" } } }).efficiency.value).toBe(0.5);
});

test("experience is thumbs up over thumbs", () => {
  expect(five(thumb("a", true), thumb("a", false), thumb("b", true)).experience.words).toBe(
    "0.6667 — 2 of 3 thumbs were up",
  );
});

test("cost is the spend that names a known ask over all spend, summed exactly", () => {
  const { cost } = five(
    ask("a"),
    spend("a", 0.1),
    spend("a", 0.2),
    spend("stranger", "0.2"),
    spend(null, 0.1),
  );
  expect(cost.words).toBe("0.5000 — $0.3 of $0.6 spent names its ask");
});

test("today's spend starts at midnight in UTC", () => {
  const midnight = NOW - 12 * HOUR;
  const evidence = evidenceOf(
    spend("a", 1, { at: midnight - 1 }),
    spend("a", 2, { at: midnight }),
    ask("a", { repliedAt: null }),
  );
  expect(metricsOf(evidence, NOW)).toMatchObject({
    usd_today: 2,
    usd_total: 3,
    asks_waiting: 1,
    trust: null,
  });
});
