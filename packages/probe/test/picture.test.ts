import { expect, test } from "vitest";
import { createGate, observe } from "../src/index.ts";
import { MINUTE, readingOf, START } from "./history.ts";

/** The worked example in docs/how-it-works/gate.md: six blips, an outage, a short recovery, and a relapse. */
const SPELLS = [40, 2, 38, 4, 36, 2, 44, 4, 36, 2, 42, 4, 36, 20, 6, 24, 40];
const actual = SPELLS.flatMap((minutes, n) => Array(minutes).fill(n % 2 === 0 ? "UP" : "DOWN"));

function toldUnder(bounds) {
  let [gate, told, wakes] = [createGate(bounds), "UP", 0];
  const states = actual.map((state, minute) => {
    const observed = observe(gate, { site: readingOf(state) }, START + minute * MINUTE);
    gate = observed.gate;
    if (observed.wake) [told, wakes] = [state, wakes + 1];
    return told;
  });
  return { states, wakes, wrong: states.filter((state, minute) => state !== actual[minute]).length };
}

function row(label, states, top, marked) {
  const starts = states.flatMap((state, minute) => (state === states[minute - 1] ? [] : minute));
  const bars = starts.map((start, n) => {
    const width = 2 * ((starts[n + 1] ?? states.length) - start);
    const fill = states[start] === "UP" ? "#b7dfc2" : "#c0392b";
    const mark = marked && n > 0 ? `<circle cx="${10 + 2 * start}" cy="${top + 42}" r="3"/>` : "";
    return `<rect x="${10 + 2 * start}" y="${top + 10}" width="${width}" height="24" fill="${fill}"/>${mark}`;
  });
  return [`<text x="10" y="${top}">${label}</text>`, ...bars];
}

test("the picture in the manual is the gate's own output", async () => {
  const rules = {
    Backoff: toldUnder({}),
    "Learned waits, with a wakeCost of 10 minutes": toldUnder({ wakeCost: "10m" }),
  };
  const rows = Object.entries(rules).flatMap(([name, { states, wakes, wrong }], n) =>
    row(`${name}: ${wakes} wakes, and wrong for ${wrong} minutes`, states, 94 + 74 * n, true),
  );
  const svg = [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 780 230" font-family="sans-serif" font-size="14" role="img">`,
    "<title>What the agent is told of a flapping check, under each rule</title>",
    `<rect width="780" height="230" fill="white"/>`,
    ...row(
      `The check, over ${actual.length} minutes. Red is down, and each dot below is a wake.`,
      actual,
      24,
      false,
    ),
    ...rows,
    "</svg>\n",
  ];
  await expect(svg.join("\n")).toMatchFileSnapshot("../../../docs/images/gate.svg");
});
