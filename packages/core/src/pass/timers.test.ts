import { expect, test } from "vitest";
import { planTimers } from "./timers.ts";

const MINUTE = 60_000;
const beat = (at, prompt) => ({ kind: "heartbeat", at: at * MINUTE, every: 60 * MINUTE, prompt });
const shot = (at, prompt) => ({ kind: "paced", at: at * MINUTE, prompt });

test.each([
  ["a static board gets only the heartbeat", [], { board: "static" }, [beat(60)], []],
  ["an unplaced board gets a one-shot too", [], { board: "unplaced" }, [beat(60), shot(30)], []],
  ["what is armed is not armed again", [beat(50), shot(20)], { board: "active" }, [], []],
  [
    "a second of either is cancelled",
    [beat(50), beat(55), shot(20), shot(25)],
    { board: "active" },
    [],
    [beat(55), shot(25)],
  ],
  [
    "a one-shot whose time has passed is replaced",
    [beat(50), shot(0)],
    { board: "active" },
    [shot(30)],
    [shot(0)],
  ],
  ["a sooner heartbeat stands in for the one-shot", [beat(30)], { board: "active" }, [], []],
  ["a deferred heartbeat is left alone", [beat(-5)], { board: "static" }, [], []],
  ["a one-shot is 15 minutes out at least", [beat(50)], { board: "active", pace: MINUTE }, [shot(15)], []],
  [
    "an old prompt is armed anew",
    [beat(50, "old")],
    { board: "static", prompt: "new" },
    [beat(50, "new")],
    [beat(50, "old")],
  ],
])("%s", (_, armed, wishes, arm, cancel) => {
  expect(planTimers(armed, wishes, 0)).toEqual({ arm, cancel });
});
