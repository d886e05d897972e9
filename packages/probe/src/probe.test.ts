import { afterEach, expect, test, vi } from "vitest";
import { fromFunction } from "./function.ts";
import { poll } from "./probe.ts";

afterEach(() => vi.useRealTimers());

test("a function's value is a reading with its source and the clock's time", async () => {
  const probe = fromFunction(({ cursor, dir }) => ({ cursor, dir }), { source: "queue" });
  const clock = { now: () => 0, after: () => () => {} };
  expect(await poll(probe, { clock, cursor: 3, dir: "app" })).toMatchObject({
    value: { cursor: 3, dir: "app" },
    source: "queue",
    at: "1970-01-01T00:00:00Z",
  });
});

test.each([
  ["throws", () => JSON.parse("{"), "JSON"],
  ["rejects", () => Promise.reject("refused"), "refused"],
  ["gives a Map", () => new Map(), "a Map"],
  ["gives nothing", () => {}, "undefined"],
])("a function that %s is a failed poll", async (_, read, cause) => {
  expect(await poll(fromFunction(read))).toMatchObject({
    measured: false,
    error: expect.stringContaining(cause),
  });
});

test("a function that hangs fails at its timeout", async () => {
  vi.useFakeTimers();
  const reading = poll(fromFunction(() => new Promise(() => {}), { timeout: "5s" }));
  await vi.advanceTimersByTimeAsync(5000);
  expect(await reading).toMatchObject({ error: "The probe timed out after 5s." });
});

test("a timeout of zero is refused when the probe is defined", () => {
  expect(() => fromFunction(() => 1, { timeout: "0s" })).toThrow("timeout: must be longer than zero");
});
