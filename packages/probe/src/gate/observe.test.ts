import { failedReading, streamReading, toReading } from "@watch/core";
import { describe, expect, test } from "vitest";
import { MINUTE, readingOf } from "../../test/history.ts";
import { clock, Transcript } from "../../test/transcript.ts";
import { createGate } from "./gate.ts";
import { observe } from "./observe.ts";

const play = (script, bounds?) => new Transcript(bounds).play(script);
const never = { settle: "never" };

describe("a state", () => {
  test("is the masked value, while the reading keeps the raw one", async () => {
    const watch = new Transcript();
    const outputs = ["db FAIL 31ms", "db FAIL 48ms", "cache FAIL 40ms"];
    const readings = await Promise.all(outputs.map((raw) => toReading(raw.replace(/\d+ms/, "*"), { raw })));
    for (const [minute, reading] of readings.entries()) watch.poll(`10:${minute}`, reading);
    expect(watch.lines).toEqual(["10:00 baseline db FAIL *", "10:02 CHANGE cache FAIL *"]);
    expect(readings[2]).toMatchObject({ raw: "cache FAIL 40ms" });
  });

  test.each([
    [{ exit: 0 }, { exit: 1 }, "exit code 0 → 1"],
    [{ status: 200 }, { status: 503 }, "status 200 → 503"],
  ])("changes from %o to %o with the same output", async (before, after, note) => {
    const watch = new Transcript();
    watch.poll("10:00", await toReading("same", before));
    const { wake } = watch.poll("10:01", await toReading("same", after));
    expect(wake.changes).toEqual([
      { check: "check", from: "same", to: "same", added: [], removed: [], note },
    ]);
  });
});

describe("the baseline", () => {
  test("does not wake, counts as told and as sighting 1, and is taken once", () => {
    expect(play("10:00 A, 10:01 A, 10:02 B, 10:03 A").lines).toEqual([
      "10:00 baseline A",
      "10:02 CHANGE B",
      "10:03 repeat A ×2 until 10:33",
    ]);
  });

  test("may follow a lone failure", () => {
    expect(play("10:00 !, 10:01 A").lines).toEqual(["10:00 poll-failed", "10:01 baseline A"]);
  });

  test("is a change instead once cannot-measure was told", () => {
    expect(play("10:00 !, 10:01 !, 10:02 A").lines.slice(1)).toEqual([
      "10:01 CHANGE blind",
      "10:02 CHANGE A",
    ]);
  });

  test("is not taken again after days away", () => {
    expect(play("10:00 A, 99:00 B").lines.at(-1)).toBe("99:00 CHANGE B");
  });
});

describe("the register", () => {
  test("a flapping deploy wakes for its first error and for its end", () => {
    const flaps = "18:04 BUILDING, 18:12 ERROR, 18:17 BUILDING, 18:21 ERROR, 18:26 BUILDING, 18:31 ERROR";
    expect(play(flaps).hold("18:36", "19:31", "ERROR").play("19:36 READY").lines).toEqual([
      "18:04 baseline BUILDING",
      "18:12 CHANGE ERROR",
      "18:17 repeat BUILDING ×2 until 18:47",
      "18:21 repeat ERROR ×2 until 18:51",
      "18:26 repeat BUILDING ×3 until 18:56",
      "18:31 repeat ERROR ×3 until 19:01",
      "19:36 CHANGE READY",
    ]);
  });

  test.each([
    ["10:29:59", "10:29 repeat A ×2 until 10:59"],
    ["10:30", "10:30 CHANGE A"],
  ])("a known state is due from its until, which unchanged polls do not move: %s", (at, line) => {
    expect(play(`10:00 A, 10:20 A, 10:25 B, ${at} A`).lines.at(-1)).toBe(line);
  });

  test("the backoff doubles from the fourth sighting, up to four hours", () => {
    const watch = new Transcript();
    for (let flap = 0; flap < 7; flap++) watch.play("10:00 A, 10:00 B");
    const untils = watch.lines.filter((line) => line.includes("repeat A")).map((line) => line.slice(-5));
    expect(untils).toEqual(["10:30", "10:30", "11:00", "12:00", "14:00", "14:00"]);
  });

  test.each([
    ["13:59:59", ["10:01"]],
    ["14:00", ["10:01", "14:00"]],
  ])("a state last told four hours ago is due inside its backoff: %s", (at, times) => {
    const watch = play(`10:00 A, 10:01 B, 12:00 A, 12:01 B, ${at} A`, { ...never, backoff: "3h" });
    expect(watch.wakeTimes).toEqual(times);
  });

  test.each([
    ["34:04:59", 3],
    ["34:05", 2],
  ])("a state is forgotten a day after its last poll: %s", (at, seen) => {
    const watch = play(`10:00 A, 10:05 A, 10:06 B, ${at} A, 34:06 C, 34:07 A`);
    expect(watch.lines.at(-1)).toBe(`34:07 repeat A ×${seen} until 34:37`);
  });

  test.each([
    [1000, "repeat"],
    [1001, "change"],
  ])("it holds 1,000 states: after %i, the oldest is a %s", (states, event) => {
    let gate = createGate({ budget: 5000 });
    const poll = (state) => observe(gate, { check: readingOf(`${state}`) }, 0);
    for (let state = 0; state < states; state++) gate = poll(state).gate;
    expect(gate.tracks.check.register.past).toHaveLength(999);
    expect(poll(0).journal).toMatchObject([{ event }]);
  });

  test.each(["other", "constructor", "toString", "hasOwnProperty"])(
    "a check named %s has its own",
    (name) => {
      const watch = new Transcript();
      watch.board("10:00", { first: "A", [name]: "B" });
      watch.board("10:01", { first: "B", [name]: "B" });
      const { wake } = watch.board("10:02", { first: "B", [name]: "A" });
      expect(wake.changes).toMatchObject([{ check: name, from: "B", to: "A" }]);
    },
  );

  test("a state that was seen but never told is due inside its backoff", () => {
    const watch = play("10:00 A, 10:01 B, 10:50 C, 10:55 B, 11:01 B, 11:02 C", { budget: 1 });
    expect(watch.wakeTimes).toEqual(["10:01", "11:02"]);
  });

  test("a return to the told state is a repeat, even when it is due", () => {
    const watch = play("10:00 A, 10:01 B, 10:02 A, 20:00 B", never);
    expect(watch.lines.at(-1)).toBe("20:00 repeat B ×2 until 20:30");
  });
});

describe("a change that lasts", () => {
  const blip = (bounds?) => new Transcript(bounds).hold("06:00", "10:00", "OK").play("10:05 ERROR, 10:10 OK");

  test("wakes once it has gone untold for settle", () => {
    expect(blip().hold("10:15", "12:00", "ERROR").wakeTimes).toEqual(["10:05", "10:10", "10:45"]);
  });

  test("is delayed, not restarted, by one poll of the told state", () => {
    const watch = blip().hold("10:15", "10:30", "ERROR").play("10:35 OK").hold("10:40", "12:00", "ERROR");
    expect(watch.wakeTimes).toEqual(["10:05", "10:10", "10:55"]);
  });

  test("stays suppressed when settle is never", () => {
    expect(blip(never).hold("10:15", "20:00", "ERROR").wakeTimes).toEqual(["10:05", "10:10"]);
  });
});

describe("the budget", () => {
  test("allows no thirteenth wake until exactly an hour after the first, across restarts", () => {
    const watch = new Transcript();
    for (let minute = 0; minute <= 13; minute++) watch.poll(`10:${minute}`, `s${minute}`);
    watch.play("10:30 late, 11:00:59 late, 11:01 late");
    expect(watch.lines.slice(11)).toEqual([
      "10:11 CHANGE s11",
      "10:12 CHANGE s12 quiet until 11:01",
      "10:13 held s13 until 11:01",
      "10:30 held late until 11:01",
      "11:01 CHANGE late quiet until 11:02",
    ]);
  });

  test("frees into one wake with everything since the told state", () => {
    const watch = play("10:00 start, 10:01 a, 10:02 a\nb, 10:03 a\nb\nc, 11:01 a\nb\nc", { budget: 1 });
    expect(watch.wakeTimes).toEqual(["10:01", "11:01"]);
    expect(watch.wakes[1].changes).toMatchObject([{ from: "a", added: ["b", "c"], removed: [] }]);
  });

  test("drops a held change that went back", () => {
    expect(play("10:00 A, 10:01 B, 10:02 C, 10:03 B, 11:01 B", { budget: 1 }).wakeTimes).toEqual(["10:01"]);
  });
});

describe("the delta", () => {
  const delta = (from, to) => {
    const watch = new Transcript();
    watch.poll("10:00", from);
    return watch.poll("10:01", to).wake.changes[0];
  };
  const lines = (prefix, length) => Array.from({ length }, (_, i) => prefix + i).join("\n");

  test("carries a suppressed check along with a due one, and both become told", () => {
    const watch = new Transcript();
    watch.board("10:00", { one: "A", two: "X" });
    watch.board("10:01", { one: "B", two: "X" });
    watch.board("10:02", { one: "A", two: "X" });
    watch.board("10:03", { one: "A", two: "Y" });
    watch.board("15:00", { one: "A", two: "Y" });
    expect(watch.lines.slice(3)).toEqual(["10:02 repeat A ×2 until 10:32", "10:03 CHANGE A Y"]);
  });

  test.each([
    [10, 10, 10, 10, undefined],
    [0, 21, 0, 20, 1],
    [30, 3, 17, 3, 13],
    [50, 50, 10, 10, 80],
  ])("shows at most 20 of %i lines removed and %i added", (from, to, removed, added, more) => {
    const change = delta(lines("old", from), lines("new", to));
    expect([change.removed.length, change.added.length, change.more]).toEqual([removed, added, more]);
  });

  test.each([
    ["a\nb", "b\na", { added: [], removed: [], note: "the order changed" }],
    ["a\nb", "a\r\nb\r\n", { added: [], removed: [], note: "the line endings changed" }],
    ["", "a\n", { added: ["a"], removed: [] }],
    ["a\na\nb", "a\nb", { added: [], removed: ["a"] }],
  ])("from %j to %j names what moved", (from, to, change) => {
    expect(delta(from, to)).toMatchObject(change);
  });
});

describe("cannot-measure", () => {
  test("one failed poll is journaled, and the board keeps its value", () => {
    const watch = play("10:00 X, 10:01 !");
    expect(watch.gate.tracks.check.state).toMatchObject({ text: "X" });
    expect(watch.play("10:02 X").lines).toEqual(["10:00 baseline X", "10:01 poll-failed"]);
  });

  test("hours of timeouts wake once with the cause, and once when they end", () => {
    const watch = play("10:00 X").hold("10:05", "14:00", null);
    watch.poll("14:02", failedReading("another cause"));
    expect(watch.play("14:05 X").wakeTimes).toEqual(["10:10", "14:05"]);
    expect(watch.wakes.flatMap(({ changes }) => changes)).toEqual([
      { check: "check", from: "X", to: null, added: [], removed: [], error: "timed out" },
      { check: "check", from: "X", to: "X", added: [], removed: [], note: "measurable again" },
    ]);
  });

  test("is suppressed like any other state, and the next delta runs from the last value told", () => {
    const watch = play("10:00 X, 10:01 !, 10:02 !, 10:03 Y, 10:04 !, 10:05 !");
    expect(watch.wakes[1].changes).toMatchObject([{ added: ["Y"], removed: ["X"] }]);
    expect(watch.lines.at(-1)).toBe("10:05 repeat blind ×2 until 10:35");
  });
});

test("with confirm, a state is sighted only once it has held that long", () => {
  const watch = play("10:00 A, 10:01 B, 10:05 A, 10:06 B, 10:10:59 B, 10:11 B", { confirm: "5m" });
  expect(watch.lines).toEqual(["10:00 baseline A", "10:11 CHANGE B"]);
});

test("polls of an unconfirmed state do not keep the one before it remembered", () => {
  const watch = play("10:00 A, 35:00 B, 35:05 B, 35:06 A, 35:11 A", { confirm: "5m" });
  expect(watch.wakeTimes).toEqual(["35:05", "35:11"]);
});

describe("a stop", () => {
  test("comes after dryStop unchanged polls in a row, with any change not yet told, and is final", () => {
    const watch = play("10:00 A, 10:01 A, 10:02 B, 10:03 A, 10:04 A, 10:05 A, 10:06 C", { dryStop: 2 });
    expect(watch.lines.slice(2)).toEqual(["10:03 repeat A ×2 until 10:33", "10:05 ENDED A"]);
  });

  test("is never reached by failed polls", () => {
    expect(play("10:00 A", { dryStop: 2 }).hold("10:05", "12:00", null).gate.ended).toBe(false);
  });

  test("waits for a change that is being confirmed", () => {
    const watch = play("10:00 A", { dryStop: 2, confirm: "20m" }).hold("10:05", "11:00", "B");
    expect(watch.lines.slice(1)).toEqual(["10:25 CHANGE B", "10:35 ENDED"]);
  });

  test("is delivered with no budget left, and spends none", () => {
    const watch = play("10:00 A, 10:01 B", { budget: 1 });
    watch.poll("10:02", "C", { stop: true });
    expect(watch.lines.at(-1)).toBe("10:02 DONE C");
    expect(watch.gate.wakes).toEqual([clock("10:01")]);
  });
});

test("a clock that goes back neither holds up a wake nor refunds the budget", () => {
  const watch = play("20:00 A, 20:01 B, 20:11 C", { budget: 1 });
  watch.poll("10:00", "C");
  watch.poll(clock("10:00") + 49 * MINUTE, "C");
  expect(watch.play("10:50 C").wakeTimes).toEqual(["20:01", "10:50"]);
});

test.each([
  [{ budget: 0 }, "budget: must be a whole number"],
  [{ settle: "30" }, 'settle: "30" has no unit'],
  [{ dryStop: 1.5 }, "dryStop"],
  [{ budjet: 3 }, 'unknown key "budjet"'],
])("the bounds %o are refused by name", (bounds, message) => {
  expect(() => createGate(bounds)).toThrow(message);
});

test("a clock that goes back takes each state's backoff with it", () => {
  const watch = play("20:00 A, 20:01 B, 10:00 B, 10:29 A", never);
  expect(watch.wakeTimes).toEqual(["20:01", "10:29"]);
});

describe("a check that is edited into another kind", () => {
  const stream = (...items) => streamReading({ items, cursor: 7 });
  const after = (readings, options?) =>
    readings.reduce((gate, check, at) => observe(gate, { check }, at * MINUTE, options).gate, createGate());

  test("is no longer a stream, and its wake shows the new value", async () => {
    const { gate, wake } = observe(after([stream()]), { check: await toReading("up") }, MINUTE);
    expect(wake.changes).toMatchObject([{ to: "up", added: ["up"] }]);
    expect(gate.tracks.check.stream).toBeUndefined();
  });

  test("still tells the items that its stream was holding", async () => {
    const check = await toReading("up");
    const held = after([stream(), stream("ERROR")], { busyUntil: 2 * MINUTE });
    const { gate, wake } = observe(held, { check }, 2 * MINUTE);
    expect(wake.changes).toMatchObject([{ to: "up", added: ["ERROR"] }]);
    expect(observe(gate, { check }, 3 * MINUTE).gate.tracks.check.stream).toBeUndefined();
  });

  test("drops its own cursor when it becomes a stream, but not for a poll that gives none", async () => {
    const plain = await toReading("up");
    expect(after([{ ...plain, cursor: 1 }, plain]).tracks.check.cursor).toBe(1);
    expect(after([{ ...plain, cursor: 1 }, stream()]).tracks.check.cursor).toBeUndefined();
  });

  test("has item tracks only while it is a set, and keeps them through a failed poll", async () => {
    const plain = await toReading("up");
    const set = { ...plain, set: new Map([["a", plain]]) };
    const names = (...readings) => Object.keys(after(readings).tracks);
    expect(names(set, plain)).toEqual(["check"]);
    expect(names(set, stream())).toEqual(["check"]);
    expect(names(plain, set, failedReading("timeout"))).toEqual(["check", "check[a]"]);
  });
});
