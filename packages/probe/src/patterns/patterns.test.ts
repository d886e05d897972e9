import { toReading } from "@watch/core";
import { expect, test } from "vitest";
import { fromFunction } from "../function.ts";
import { applyMasks } from "../masks.ts";
import { celPredicate, celSelect, compileCel, linearPattern, maskFromText } from "../patterns.ts";
import { poll } from "../probe.ts";

const text = '{"count": 5, "items": ["x"], "a": null, "id": 9007199254740993}';
const run = (source: string, input = {}) =>
  compileCel(source).andThen((cel) => cel.evaluate({ text, exit: 0, ...input }));

test.each([
  "json.count > 4",
  "json.count == 5",
  "json.count + 1 > 5",
  "json.count % 2 == 1",
  "json.count in [4, 5]",
  "exit == 0",
  "double(exit) == 0 && 1 != double(exit)",
  "status != 200",
  "status == null",
  'text.contains("x")',
  'text != "READY"',
  "text != previous",
  "json.items.size() > 0",
  "has(json.a) && !has(json.b)",
  'json.id == "9007199254740993"',
  "previous.exit == null",
  'json.items.all(i, i.matches("(?i)X"))',
  'matches(text, "c.unt")',
])("%s holds", (source) => {
  expect(run(source)._unsafeUnwrap()).toBe(true);
});

test("gives plain JSON, and null for a text that is not JSON", () => {
  expect(run('{"n": int(text) + 1, "l": [exit, json]}', { text: "4" })._unsafeUnwrap()).toEqual({
    n: 5,
    l: [0, 4],
  });
  expect(run("json", { text: "READY" })._unsafeUnwrap()).toBeNull();
});

test.each([
  'text.matches("(a+)+$")',
  'matches(text, "(a+)+$")',
  '[text].exists(t, t.matches("(a+)+" + "$"))',
])("%s does not backtrack", (source) =>
  expect(run(source, { text: `${"a".repeat(5000)}!` })._unsafeUnwrap()).toBe(false),
);

test.each([
  ["exit == 0 && stat", /text, json, exit, status, previous.*\n {2}exit == 0 && stat\n {15}\^$/],
  ["exit ==", /\n {2}exit ==\n {9}\^$/],
  ["json.missing", /missing.*\n {2}json.missing\n +\^$/],
  ['text.matches("a(?=b)")', /lookaround.*\n.*\n {15}\^$/],
  ["text > 3", /with int\(\)/],
  ["json.nope > 3", /with has\(\)/],
  ["json.count / 0", /division by zero/],
])("the error of %s points at the place", (source, message) => {
  expect(run(source)._unsafeUnwrapErr().message).toMatch(message);
});

test("a select reads text, parsed JSON and facts", async () => {
  expect(celSelect("[json.count, exit]")(text, { exit: 3 })).toEqual([5, 3]);
  expect(await poll(fromFunction(() => ({ a: 1 }), { select: celSelect("json.a") }))).toMatchObject({
    value: 1,
  });
  expect(() => celSelect("json.")).toThrow(/\^/);
});

test("a predicate sees the reading before", async () => {
  const [now, before] = [await toReading({ n: 2 }), await toReading({ n: 1 })];
  if (!now.measured || !before.measured) throw new Error("unmeasured");
  const grew = celPredicate("json.n > previous.json.n && previous == previous.text")._unsafeUnwrap();
  expect(grew(now, before)).toBe(true);
  expect(() => grew(now, undefined)).toThrow(/\^/);
});

test.each([
  ["(?<!a)b", "lookaround"],
  ["(a)\\1", "backreference"],
  ["(", "does not parse"],
])("the pattern %s is refused by name", (source, why) =>
  expect(linearPattern(source)._unsafeUnwrapErr().message).toContain(why),
);

test.each([
  [
    "times",
    "at 2026-01-02T03:04:05.6Z, Fri Jan  2 03:04:05 UTC 2026, 1767323045",
    "at <masked>, <masked>, <masked>",
  ],
  ["durations", "3 tests in 1m30.5s, 2 minutes ago", "3 tests in <masked>, <masked> ago"],
  ["pids", "PID=12 port 80", "<masked> port 80"],
  ["uuids", "id 123e4567-e89b-12d3-a456-426614174000", "id <masked>"],
  ["colours", "\x1b[1;31mFAIL\x1b[0m", "FAIL"],
  ["\\d*", "a😀12b", "a😀<masked>b"],
])("the mask %s hides only its noise", async (name, raw, value) => {
  const mask = maskFromText(name)._unsafeUnwrap();
  expect(await poll(fromFunction(() => raw, { mask }))).toMatchObject({ value });
});

test("JSON may have a key named constructor", () => {
  const text = '{"cars": [{"constructor": "Lotus", "wins": 2}]}';
  const source =
    "[json, json.cars.map(car, car.wins), json.cars.all(car, has(car.constructor)), json == previous.json]";
  expect(run(source, { text, previous: text })._unsafeUnwrap()).toEqual([JSON.parse(text), [2], true, true]);
});

test.each([
  ["1 < int(text)", "", /int\(\) cannot convert "".*\n.*\n {6}\^$/],
  ["1 < int(text)", "many", /cannot convert to int.*\n.*\n {6}\^$/],
  ['duration(text) > duration("1s")', "1".repeat(100_000), /duration\(\) cannot convert/],
])("%s fails for a text that is no such value (%#)", (source, text, message) => {
  expect(run(source, { text })._unsafeUnwrapErr().message).toMatch(message);
});

test("conversions take what they should", () => {
  const source = '[int("-7"), int(json.count), int(exit), duration("1m30s").getSeconds()]';
  expect(run(source)._unsafeUnwrap()).toEqual([-7, 5, 0, 90]);
});

test("a mask whose matches take quadratic time, and nested loops, are stopped by name", () => {
  const mask = linearPattern("a*b|a")._unsafeUnwrap();
  expect(() => applyMasks("a".repeat(500_000), [mask])).toThrow("A mask ran past the limit of 2s");
  const nested = compileCel("json.all(a, json.all(b, json.all(c, a + b + c >= 0)))")._unsafeUnwrap();
  const text = JSON.stringify(Array.from({ length: 5000 }, (_, at) => at));
  expect(nested.evaluate({ text }).error.message).toContain("ran past the limit of 2s");
});
