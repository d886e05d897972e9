import { expect, test } from "vitest";
import { nextFire, parseCadence } from "./cadence.ts";

function firesInNewYork(cron, from, to) {
  const cadence = parseCadence({ cron, zone: "America/New_York" })._unsafeUnwrap();
  const fires = [];
  for (
    let at = nextFire(cadence, 0, Date.parse(from) - 1);
    at < Date.parse(to);
    at = nextFire(cadence, at, at)
  )
    fires.push(at);
  return fires;
}

test("a time that a clock change skips or repeats fires once", () => {
  expect(firesInNewYork("30 2 * * *", "2026-03-08T05:00Z", "2026-03-09T04:00Z")).toHaveLength(1);
  expect(firesInNewYork("30 1 * * *", "2026-11-01T04:00Z", "2026-11-02T05:00Z")).toHaveLength(1);
});

test("so does a time in a list or a range", () => {
  expect(firesInNewYork("30 2,14 * * *", "2026-03-08T05:00Z", "2026-03-09T04:00Z")).toHaveLength(2);
  expect(firesInNewYork("30 1,13 * * *", "2026-11-01T04:00Z", "2026-11-02T05:00Z")).toHaveLength(2);
  expect(firesInNewYork("0 1-5 * * *", "2026-11-01T04:00Z", "2026-11-02T05:00Z")).toHaveLength(5);
});

test("a frequent schedule runs on through a repeated hour", () => {
  expect(firesInNewYork("*/15 * * * *", "2026-11-01T05:00Z", "2026-11-01T07:00Z")).toHaveLength(8);
});

test("an interval keeps its beat after a late poll", () => {
  expect(nextFire(parseCadence("10s")._unsafeUnwrap(), 5000, 47_000)).toBe(55_000);
});

test.each([
  ["61 * * * *", /not a cron expression/],
  ["* * *", /Write five fields/],
  ["0 0 9 * * * 2020", /too many fields/],
  ["0 0 30 2 *", /never fires/],
  [{ cron: "0 9 * * *", zone: "Paris" }, /"Paris" is not a time zone/],
  ["5", /has no unit/],
])("%j is refused by name", (every, message) => {
  expect(parseCadence(every)._unsafeUnwrapErr().message).toMatch(message);
});
