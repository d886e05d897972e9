import fc from "fast-check";
import { expect, test } from "vitest";
import { formatAge, formatTime, parseTime } from "./time.ts";

const AT = Date.UTC(2026, 7, 19, 18, 12);

test.each([
  "2026-08-19T18:12:00Z",
  "2026-08-19T18:12:00.000000Z",
  " 2026-08-19 18:12 ",
  "2026-08-19T20:12:00+02:00",
  "2026-08-19 13:12:00-05",
  "20260819T181200Z",
  "Wed, 19 Aug 2026 18:12:00 GMT",
  "August 19th, 2026 at 6:12 PM",
  "19.08.2026 18:12",
  "8/19/2026 18:12",
  String(AT),
  String(AT / 1000),
])("reads %j", (text) => {
  expect(parseTime(text)._unsafeUnwrap()).toBe(AT);
});

test.each([
  "",
  "soon",
  "42",
  "2026-02-29T00:00:00Z",
  "2026-02-30T00:00:00Z",
  "2026-04-31T00:00:00Z",
  "2026-08-19T25:00:00Z",
  "2026-08-19 18:12 AM",
  "2026-08-19 18:12 CST",
  "2026-08-19T18:12:00+42:00",
  "9999-12-31T23:59:59-01:00",
  "0000-01-01T00:00:00+01:00",
])("refuses %j", (text) => {
  expect(parseTime(text)._unsafeUnwrapErr().code).toBe("bad-time");
});

test("refuses a date that names two days, and names both", () => {
  expect(parseTime("01/02/2026 10:00")._unsafeUnwrapErr()).toMatchObject({
    code: "ambiguous-date",
    message: expect.stringContaining("2026-01-02 or 2026-02-01"),
  });
});

test("reads back what it writes, however the zone is spelled", () => {
  fc.assert(
    fc.property(fc.integer({ min: 0, max: Date.UTC(2200, 0) }), (at) => {
      expect(parseTime(formatTime(at))._unsafeUnwrap()).toBe(at);
      expect(parseTime(formatTime(at).replace("Z", "+00:00"))._unsafeUnwrap()).toBe(at);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("words an age", () => {
  expect([AT, AT - 300_000].map((at) => formatAge(at, AT))).toEqual(["just now", "5 minutes ago"]);
});
