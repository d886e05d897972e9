import { toReading } from "@watch/core";
import { virtualClock } from "@watch/testing";
import { describe, expect, test } from "vitest";
import { fromFunction, until, watchFor } from "../index.ts";

/** A probe that gives each state in turn and then stays on the last. "!" is a failed read. */
function script(states) {
  let at = 0;
  const read = () => {
    const state = states[Math.min(at++, states.length - 1)];
    if (state === "!") throw new Error("unreadable");
    return state;
  };
  return fromFunction(read, { source: "the queue" });
}

async function onClock(run) {
  await toReading("");
  const clock = virtualClock();
  const result = run({ clock, every: "1m" });
  await clock.advance("1d");
  return result;
}

const watched = (states, options) =>
  onClock(async (timing) => {
    const lines = [];
    for await (const line of watchFor(script(states), {
      anomaly: ({ value }) => value === "X",
      ...timing,
      ...options,
    }))
      lines.push(line);
    return lines;
  });
const awaited = (states, options) =>
  onClock((timing) =>
    until(script(states), { holds: ({ value }) => value === "Z", maxPolls: 40, ...timing, ...options }),
  );

describe("watch mode", () => {
  test("judges every tick but not the baseline, and ends with a summary", async () => {
    expect(await watched("XAX", { ticks: 2, severity: "critical" })).toMatchObject([
      {
        judgment: "normal",
        address: "the queue",
        at: "2026-01-01T00:01:00Z",
        change: { from: "X", to: "A" },
      },
      { judgment: "anomalous", severity: "critical", change: { from: "A", to: "X" } },
      { event: "summary", ticks: 2, anomalies: 1, errors: 0, state: "X" },
    ]);
  });

  test("an unreadable surface is an error that leaves the baseline, and the watch goes on", async () => {
    expect(await watched("A!B", { ticks: 2 })).toMatchObject([
      { judgment: "error", error: "unreadable" },
      { judgment: "normal", change: { from: "A", to: "B" } },
      { errors: 1 },
    ]);
  });

  test("a sample that has not changed for staleAfter is stale, before it is anomalous, and no tick is skipped", async () => {
    const lines = await watched("XXXXA", { ticks: 4, staleAfter: "2m" });
    expect(lines.map((line) => line.judgment)).toEqual(["anomalous", "stale", "stale", "normal", undefined]);
  });

  test("a failed read is an error even when the sample is stale", async () => {
    const lines = await watched("XX!", { ticks: 2, staleAfter: "1m" });
    expect(lines.map((line) => line.judgment)).toEqual(["stale", "error", undefined]);
  });

  test("a sample's own time outranks its last change", async () => {
    const [line] = await watched("AB", { ticks: 1, staleAfter: "1h", sampledAt: () => Date.UTC(2025, 0, 1) });
    expect(line.judgment).toBe("stale");
  });

  test("ends on its stop predicate", async () => {
    expect((await watched("ABCD", { stop: ({ value }) => value === "C" })).at(-1)).toMatchObject({
      ticks: 2,
      state: "C",
    });
  });

  test("a stop condition that cannot be reached is one warning, and the watch goes on", async () => {
    const lines = await watched("AB", { ticks: 3, stop: ({ value }) => value });
    expect(lines.map(({ event }) => event)).toEqual(["tick", "warning", "tick", "tick", "summary"]);
  });

  test("samples on a named trigger", async () => {
    const [events, clock] = [new EventTarget(), virtualClock()];
    const lines = watchFor(script("AX"), {
      anomaly: () => true,
      ticks: 1,
      every: { trigger: "push" },
      events,
      clock,
    });
    const first = lines[Symbol.asyncIterator]().next();
    await clock.advance("1h");
    events.dispatchEvent(new Event("push"));
    expect((await first).value).toMatchObject({ tick: 1, at: "2026-01-01T01:00:00Z" });
  });

  test("needs an end", () => {
    expect(() => watchFor(script("A"), { anomaly: () => false })).toThrow("Give ticks or stop");
  });
});

describe("until mode", () => {
  test.each([
    ["Z", {}, { verdict: "predicate-holds", polls: 1, state: "Z" }],
    ["ABABA", {}, { verdict: "non-converged", cause: "oscillation", polls: 5, pattern: ["B", "A"] }],
    ["ABCABC", {}, { verdict: "non-converged", cause: "oscillation", polls: 6 }],
    ["XYABCDEFGHABCDEFGH", {}, { cause: "oscillation", polls: 18 }],
    ["ABCDEFGHIABCDEFGHIZ", {}, { verdict: "predicate-holds" }],
    ["ABABZ", {}, { verdict: "predicate-holds", polls: 5 }],
    ["ABABABABZ", { oscillation: false }, { verdict: "predicate-holds", polls: 9 }],
    ["A", {}, { verdict: "non-converged", cause: "max-polls", polls: 40, state: "A" }],
    ["A", { deadline: "150s" }, { verdict: "non-converged", cause: "deadline", polls: 3, state: "A" }],
    ["A!Z", {}, { verdict: "blocked", cause: "unreadable", polls: 2, state: "A" }],
    ["A!!A!!Z", { tolerate: 2 }, { verdict: "predicate-holds", polls: 7 }],
    ["A!!!Z", { tolerate: 2 }, { verdict: "blocked", polls: 4 }],
    ["A", { holds: () => "yes" }, { verdict: "blocked", cause: "predicate", polls: 1 }],
    ["A", { holds: ({ value }) => value.no.such }, { verdict: "blocked", cause: "predicate" }],
  ])("%s with %j ends as %j", async (states, options, verdict) => {
    expect(await awaited(states, options)).toMatchObject(verdict);
  });

  test("the deadline cuts a read that hangs", async () => {
    const hung = fromFunction(() => new Promise(() => {}));
    const verdict = await onClock((timing) => until(hung, { holds: () => true, deadline: "5s", ...timing }));
    expect(verdict).toMatchObject({ verdict: "non-converged", cause: "deadline", polls: 0, state: null });
  });

  test("needs a bound", async () => {
    await expect(until(script("A"), { holds: () => true })).rejects.toThrow("Give deadline or maxPolls");
  });
});
