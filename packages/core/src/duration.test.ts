import fc from "fast-check";
import { expect, test } from "vitest";
import { DAY, formatDuration, parseDuration } from "./duration.ts";

test.each([
  ["90s", 90_000],
  ["1h30m", 5_400_000],
  [" 1 Hour 30 mins ", 5_400_000],
  [".5s", 500],
  ["2w", 14 * DAY],
  ["3650d", 3650 * DAY],
])("%j is %i ms", (text, ms) => {
  expect(parseDuration(text)._unsafeUnwrap()).toBe(ms);
});

test.each([
  ["", "is not a duration"],
  ["-5m", "is not a duration"],
  ["1h30", "has no unit"],
  ["2 months", 'has the unknown unit "months"'],
  ["3651d", "is longer than ten years"],
])("%j %s", (text, why) => {
  expect(parseDuration(text)._unsafeUnwrapErr().message).toBe(
    `"${text}" ${why}. Write it like 90s, 2m or 1h30m.`,
  );
});

test("a formatted duration reads back the same", () => {
  const same = fc.property(fc.nat(), (ms) => parseDuration(formatDuration(ms)).unwrapOr(-1) === ms);
  fc.assert(same, { seed: 1 });
  expect([0, 5_400_000].map(formatDuration)).toEqual(["0s", "1h30m"]);
});
