import { toReading } from "@watch/core";
import { virtualClock } from "@watch/testing";
import { expect, test } from "vitest";
import { fromFunction } from "../function.ts";
import { preflight } from "./preflight.ts";
import { diagnoseVolatility } from "./volatility.ts";

test.each([
  ["a time", "at 2026-01-02T03:04:05Z", "at 2026-01-02T03:04:06Z"],
  ["a PID", "pid=4100", "pid=4107"],
  ["a duration", "up 12ms", "up 9ms"],
  ["the order", "a\nb", "b\na"],
])("what moved is named as %s", async (name, ...values) => {
  const samples = await Promise.all(values.map((value) => toReading(value)));
  expect(diagnoseVolatility(samples).message).toContain(`What moved is ${name}:`);
});

test("the first poll and the last are over a second apart", async () => {
  await toReading("");
  const [clock, times] = [virtualClock(0), []];
  const done = preflight({ checks: { steady: fromFunction(({ now }) => times.push(now) > 0) }, clock });
  await clock.advance("1m");
  expect((await done).findings).toEqual([]);
  expect(times.at(-1) - times[0]).toBeGreaterThan(1000);
});
