import { expect, test } from "vitest";
import { evidenceOf, MINUTE, NOW } from "../test/rows.ts";
import {
  alarmSchema,
  builtInThresholds,
  checkThreshold,
  greenAlarm,
  metricsOf,
  parseThreshold,
} from "./index.ts";

/** One reading a minute. The alarm is saved and loaded before each minute in `restarts`, or before all. */
function play(draft, values, restarts = values.map((_, minute) => minute)) {
  const threshold = parseThreshold(draft)._unsafeUnwrap();
  let alarm = greenAlarm;
  const steps = values.map((value, minute) => {
    if (restarts.includes(minute)) alarm = alarmSchema.parse(JSON.parse(JSON.stringify(alarm)));
    const step = checkThreshold(alarm, threshold, value, NOW + minute * MINUTE);
    alarm = step.alarm;
    return step;
  });
  return {
    colours: steps.map((step) => (step.alarm.red ? "R" : ".")).join(""),
    minutesOf: (reason) => steps.flatMap((step, minute) => (step.reason === reason ? [minute] : [])),
  };
}

test.each([
  ["x < 5", "R.."],
  ["x<=5", "RR."],
  ["x > $5", "..R"],
  ["x ≥ 5", ".RR"],
  ["x = 5", ".R."],
  ["x != 5", "R.R"],
])("%s is red while it holds", (when, colours) => {
  expect(play(when, [4, 5, 6]).colours).toBe(colours);
});

test("unknown turns nothing red and clears nothing", () => {
  expect(play("x < 1", [null, 0, null, Number.NaN, 1, null]).colours).toBe(".RRR..");
  expect(play({ when: "x < 1", holdFor: "1m" }, [0, null, null, 0]).colours).toBe("...R");
});

test("each long unknown gets one notice", () => {
  const values = [null, null, null, null, 1, null, null, null];
  expect(play({ when: "x < 1", unknownAfter: "2m" }, values).minutesOf("long-unknown")).toEqual([2, 7]);
});

test("with a clear level, a value that wavers about the threshold is one red", () => {
  expect(play({ when: "x > 1000", clear: 900 }, [980, 1010, 990, 1020, 890]).colours).toBe(".RRR.");
});

test("under 3 of the last 6, every other reading failing is red at the fifth, and old failures drop out", () => {
  expect(play({ when: "x > 0", inLast: [3, 6] }, [1, 0, 1, 0, 1, 0, 0]).colours).toBe("....RR.");
});

test("hold and keep run on through restarts", () => {
  const values = Array.from({ length: 40 }, (_, minute) => Number(minute < 20));
  for (const restarts of [[7, 22], undefined]) {
    const { minutesOf } = play({ when: "x > 0", holdFor: "5m", keepFor: "10m" }, values, restarts);
    expect([minutesOf("turned-red"), minutesOf("turned-green")]).toEqual([[5], [30]]);
  }
});

test("a good reading starts the hold again, and a bad one the keep", () => {
  expect(
    play({ when: "x > 0", holdFor: "2m", keepFor: "2m" }, [1, 1, 0, 1, 1, 1, 0, 1, 0, 0, 0]).colours,
  ).toBe(".....RRRRR.");
});

test("with no evidence none of the seven built-in thresholds is red", () => {
  const seven = builtInThresholds({ ceiling: 100, reserve: 10 });
  const colours = (metrics) =>
    Object.entries(seven)
      .map(([name, when]) => play(when, [metrics[name] ?? null]).colours)
      .join("");
  expect(colours(metricsOf(evidenceOf(), NOW))).toBe(".......");
  expect(colours({ trust: 0.99999, recall: 1, ground_connections: 90, key_checks_failed: 1 })).toBe(
    "R....RR",
  );
});

test.each([
  "trust",
  "5 > x",
  { when: "x > 5", clear: 6 },
  { when: "x > 5", inLast: [4, 3] },
  { when: "x > 5", hold: "1m" },
])("%j is refused", (draft) => {
  expect(parseThreshold(draft)._unsafeUnwrapErr().code).toBe("bad-threshold");
});
