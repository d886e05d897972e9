import { describe, expect, test } from "vitest";
import { createGate, fromFunction, observe, poll, viewGate } from "../src/index.ts";
import { HOUR, MINUTE, readingOf, START } from "./history.ts";

/** Polls each minute through spells written as "STATE minutes", and gives each wake as "minute STATE". */
function play(spells, bounds, { healthy, gate = createGate(bounds), from = 0 } = {}) {
  const wakes = [];
  let minute = from;
  for (const [state, length] of spells.map((spell) => spell.split(" "))) {
    for (const end = minute + Number(length); minute < end; minute++) {
      const reading = {
        ...readingOf(state === "BLIND" ? null : state),
        ...(healthy && { healthy: healthy(state) }),
      };
      const observed = observe(gate, { site: reading }, START + minute * MINUTE);
      gate = observed.gate;
      if (observed.wake) wakes.push(`${minute} ${state}`);
    }
  }
  return { wakes, gate, minute };
}

const LEARNED = { wakeCost: "10m" };
const blips = (times, down = 2) => Array.from({ length: times }, () => [`DOWN ${down}`, "UP 58"]).flat();

describe("with a wakeCost", () => {
  test("a state with no history wakes at once, and so does its recovery", () => {
    expect(play(["UP 60", "DOWN 2", "UP 10"], LEARNED).wakes).toEqual(["60 DOWN", "62 UP"]);
  });

  test("blips like the last ones wake nobody, and an outage is told once it outlasts them", () => {
    expect(play(["UP 60", ...blips(5), "DOWN 20", "UP 5"], LEARNED).wakes).toEqual([
      "60 DOWN",
      "62 UP",
      "362 DOWN",
      "380 UP",
    ]);
  });

  test("blips that are not worth waiting out are told at once", () => {
    expect(play(["UP 60", ...blips(3, 25)], LEARNED).wakes).toHaveLength(6);
  });

  test("the view says why it waits, and until when", () => {
    const { gate, minute } = play(["UP 60", ...blips(7, 6), "DOWN 40", "UP 60", "DOWN 1"], LEARNED);
    expect(viewGate(gate, START + minute * MINUTE).checks).toMatchObject([
      {
        untold: "suppressed",
        since: "2026-08-09T10:08:00Z",
        until: "2026-08-09T10:14:00Z",
        why: "7 of its last 8 spells ended sooner",
      },
    ]);
  });

  test("a value that differs at every poll is told once each settle, and soon after it holds still", () => {
    const counting = Array.from({ length: 100 }, (_, n) => `n${n} 1`);
    expect(play(["n 60", ...counting, "last 5"], LEARNED).wakes).toEqual([
      "60 n0",
      "91 n31",
      "122 n62",
      "153 n93",
      "161 last",
    ]);
  });

  test("a history is forgotten after seven days, and is bounded meanwhile", () => {
    expect(play(["UP 60", ...blips(3), `UP ${7 * 24 * 60}`, "DOWN 1"], LEARNED).wakes).toHaveLength(3);
    const { gate } = play(
      Array.from({ length: 1000 }, (_, n) => `n${n % 300} 1`),
      LEARNED,
    );
    expect(gate.tracks.site.spells.past).toHaveLength(128);
  });

  test("only the last 16 spells of a state count", () => {
    const { gate, minute } = play(["UP 60", ...blips(20), "DOWN 1"], LEARNED);
    expect(viewGate(gate, START + minute * MINUTE).checks[0].why).toBe(
      "16 of its last 16 spells ended sooner",
    );
  });

  test("a spell as long as settle is waited out, and a longer one is told at once", () => {
    const wakes = (length) => play(["UP 60", ...blips(2, length)], { wakeCost: "2h" }).wakes.slice(2);
    expect([wakes(30), wakes(31)]).toEqual([[], ["149 DOWN", "180 UP"]]);
  });

  test("a gate that ran under backoff takes it up with no wake", () => {
    const { gate, minute } = play(["UP 60", "DOWN 2", "UP 2", "DOWN 2"], {});
    const learning = { ...gate, bounds: createGate(LEARNED).bounds };
    expect(play(["DOWN 2", "UP 60"], LEARNED, { gate: learning, from: minute }).wakes).toEqual([]);
  });

  test.each([
    ["goes back", -HOUR, {}],
    ["jumps forward", 20 * MINUTE, { afterGap: true }],
  ])("a clock that %s teaches it nothing", (_, by, options) => {
    const { gate, minute } = play(["UP 60", "DOWN 2"], LEARNED);
    const after = observe(gate, { site: readingOf("UP") }, START + minute * MINUTE + by, options).gate;
    expect(after.tracks.site.spells.past.at(-1)).toMatchObject({ state: "=DOWN", ms: null });
  });
});

describe("with healthy", () => {
  const healthy = (state) => state.startsWith("UP");
  const wakes = (spells, bounds = {}) => play(spells, bounds, { healthy }).wakes;

  test("a first reading that is not healthy wakes, and so does a check that never answers", () => {
    expect([wakes(["DOWN 5"]), wakes(["BLIND 5"]), wakes(["UP 5"])]).toEqual([["0 DOWN"], ["1 BLIND"], []]);
  });

  test("a relapse is told once it outlasts the first outage, and never waits for backoff", () => {
    expect(wakes(["UP 120", "DOWN 2", "UP 2", "DOWN 60"])).toEqual(["120 DOWN", "122 UP", "126 DOWN"]);
  });

  test.each([
    [10, 2],
    [11, 4],
  ])(
    "a wake is worth ten minutes unless set, so two outages of %i minutes wake %i times",
    (length, count) => {
      expect(wakes(["UP 60", ...blips(2, length)])).toHaveLength(count);
    },
  );

  test("a blip is waited out although its text is new each time", () => {
    expect(wakes(["UP 60", "DOWN-a 2", "UP 58", "DOWN-b 2", "UP 58"])).toEqual(["60 DOWN-a", "62 UP"]);
  });

  test("a turn is told although other changes have spent the budget", () => {
    const busy = Array.from({ length: 20 }, (_, n) => `UP${n} 1`);
    expect(wakes([...busy, "DOWN 1"]).slice(-2)).toEqual(["12 UP12", "20 DOWN"]);
  });

  test("turns have a budget of their own", () => {
    const flapping = Array.from({ length: 4 }, () => ["UP 5", "DOWN 5"]).flat();
    expect(wakes(flapping, { budget: 2, wakeCost: "1s" })).toHaveLength(2);
  });

  test("a turn waits for confirm, even where the state never holds still", () => {
    expect(
      wakes(["UP 5", "DOWN 2", "UP 5", "DOWN1 1", "DOWN2 1", "DOWN3 1", "DOWN4 1"], { confirm: "3m" }),
    ).toEqual(["15 DOWN4"]);
  });

  test("a turn with no change of state is a wake that says so", () => {
    const { gate } = observe(createGate(), { site: { ...readingOf("ok"), healthy: true } }, START);
    const { wake } = observe(gate, { site: { ...readingOf("ok"), healthy: false } }, START + MINUTE);
    expect(wake.changes).toMatchObject([{ from: "ok", to: "ok", healthy: false, note: "unhealthy" }]);
  });

  test.each([
    [() => "yes", "healthy gave string, and must give true or false."],
    [() => JSON.parse("{"), "healthy failed:"],
  ])("a verdict that is not yes or no is a failed poll, and never healthy", async (verdict, error) => {
    const reading = await poll(fromFunction(() => 1, { healthy: verdict }));
    expect(reading).toMatchObject({ measured: false, healthy: false, error: expect.stringContaining(error) });
  });
});

describe("bounds for one check", () => {
  const run = (bounds, valueAt) => {
    let gate = createGate(bounds);
    return Array.from({ length: 30 }, (_, minute) => {
      const [noisy, calm] = valueAt(minute).map(readingOf);
      const observed = observe(gate, { noisy, calm }, START + minute * MINUTE);
      gate = observed.gate;
      return observed.wake ? minute : [];
    }).flat();
  };

  test("stand over the watch's, and leave the other checks alone", () => {
    const bounds = { checks: { noisy: { confirm: "5m" } } };
    expect(run(bounds, (minute) => [minute < 3 ? "a" : "b", minute < 20 ? "a" : "b"])).toEqual([8, 20]);
  });

  test("keep a noisy check from spending the watch's budget", () => {
    const bounds = { budget: 1, checks: { noisy: { budget: 2 } } };
    expect(run(bounds, (minute) => [`n${minute}`, minute < 20 ? "a" : "b"])).toEqual([1, 2, 20]);
  });
});
