import fc from "fast-check";
import { expect, test } from "vitest";
import { gateSchema, nextDeadline, observe } from "../src/index.ts";
import { anyBounds, anyHistory, HOUR, readingsOf, replay } from "./history.ts";

/** Each property holds under backoff and under learned waits. */
function forAnyHistory(holds) {
  for (const wakeCost of [fc.constant(undefined), fc.constantFrom("1m", "10m", "2h")]) {
    const bounds = fc.tuple(anyBounds, wakeCost).map(([bounds, wakeCost]) => ({ ...bounds, wakeCost }));
    fc.assert(fc.property(anyHistory, bounds, holds), { seed: 2, numRuns: 100 });
  }
}

/** Applies a poll's baselines and wake to the told board. */
function hear(told, { journal, wake }) {
  for (const line of journal) if (line.event === "baseline") told.set(line.check, line.state);
  for (const { check, to } of wake?.changes ?? []) told.set(check, to);
}

function freeze(value) {
  if (typeof value === "object" && value !== null && !Object.isFrozen(value)) {
    Object.values(Object.freeze(value)).forEach(freeze);
  }
  return value;
}

test("no wake is for a told state", () => {
  forAnyHistory((polls, bounds) => {
    const told = new Map();
    for (const observation of replay(polls, bounds)) {
      const { wake } = observation;
      if (wake?.event === "change") expect(wake.changes).not.toEqual([]);
      for (const { check, to } of wake?.changes ?? []) expect(to).not.toBe(told.get(check));
      hear(told, observation);
    }
  });
});

test("no hour holds more wakes than the budget", () => {
  forAnyHistory((polls, bounds) => {
    const times = replay(polls, bounds).flatMap(({ wake }, i) =>
      wake?.event === "change" ? [polls[i].at] : [],
    );
    for (const [i, at] of times.slice(bounds.budget).entries())
      expect(at - times[i]).toBeGreaterThanOrEqual(HOUR);
  });
});

test("with budget left, no state is untold for longer than settle plus one poll", () => {
  forAnyHistory((polls, bounds) => {
    const told = new Map();
    const untoldSince = new Map();
    const wakes = [];
    for (const [i, observation] of replay(polls, { ...bounds, confirm: 0, dryStop: undefined }).entries()) {
      const { at, values } = polls[i];
      hear(told, observation);
      if (observation.wake) {
        wakes.push(at);
        untoldSince.clear();
      }
      const budgetLeft = wakes.filter((wake) => at - wake < HOUR).length < bounds.budget;
      for (const [check, value] of Object.entries(values)) {
        if (value === null && polls[i - 1]?.values[check] !== null) continue;
        if (value === told.get(check)) untoldSince.delete(check);
        else if (!untoldSince.has(check)) untoldSince.set(check, at);
        if (budgetLeft && untoldSince.has(check))
          expect(at - untoldSince.get(check)).toBeLessThan(bounds.settle);
      }
    }
  });
});

test("saving and loading between polls changes no decision", () => {
  const reload = (gate) => gateSchema.parse(JSON.parse(JSON.stringify(gate)));
  const decisions = (observations) => observations.flatMap(({ journal }) => journal);
  forAnyHistory((polls, bounds) => {
    expect(decisions(replay(polls, bounds, reload))).toEqual(decisions(replay(polls, bounds)));
  });
});

test("observe never mutates what it is given", () => {
  forAnyHistory((polls, bounds) => {
    for (const [i, { gate }] of replay(polls, bounds, freeze).entries()) {
      const earlier = polls[Math.floor(i / 2)];
      expect(() => observe(freeze(gate), freeze(readingsOf(earlier)), earlier.at)).not.toThrow();
    }
  });
});

test("an unchanged poll journals nothing and does not copy the register", () => {
  forAnyHistory((polls, bounds) => {
    for (const [i, { gate }] of replay(polls, { ...bounds, dryStop: undefined }).entries()) {
      const tracks = Object.entries(gate.tracks);
      if (tracks.some(([, track]) => track.state?.fingerprint !== track.told || track.candidate)) continue;
      if (Object.values(polls[i].values).includes(null)) continue;
      const next = observe(gate, readingsOf(polls[i]), polls[i].at + HOUR);
      expect(next.journal).toEqual([]);
      for (const [check, { register }] of tracks) expect(next.gate.tracks[check].register).toBe(register);
    }
  });
});

test("with nothing changing, no wake comes before the next deadline, and one that is owed comes at it", () => {
  forAnyHistory((polls, bounds) => {
    for (const [i, { gate }] of replay(polls, { ...bounds, confirm: 0, dryStop: undefined }).entries()) {
      if (Object.values(polls[i].values).includes(null)) continue;
      const wakesAt = (at) => observe(gate, readingsOf(polls[i]), at).wake !== undefined;
      const deadline = nextDeadline(gate);
      expect(wakesAt((deadline ?? polls[i].at + 3 * HOUR) - 1)).toBe(false);
      if (deadline !== undefined) expect(wakesAt(deadline)).toBe(true);
    }
  });
});
