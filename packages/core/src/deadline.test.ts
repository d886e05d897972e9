import { getEventListeners } from "node:events";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { systemClock } from "./clock.ts";
import { isAborted, onAbort, within } from "./deadline.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const limit = { what: "The work", timeout: 1000, clock: systemClock };

test("work that returns or throws leaves no timer, and shares one listener", async () => {
  const { signal } = new AbortController();
  expect(await within({ ...limit, signal }, () => 7)).toBe(7);
  await expect(within({ ...limit, signal }, () => JSON.parse("{"))).rejects.toThrow(SyntaxError);
  expect([vi.getTimerCount(), getEventListeners(signal, "abort").length]).toEqual([0, 1]);
});

test.each([
  ["timeout", () => vi.advanceTimersByTime(1000)],
  ["stopped", (controller) => controller.abort()],
])("work that hangs is aborted, and rejects as %s", async (code, cut) => {
  const controller = new AbortController();
  const work = vi.fn(() => new Promise(() => {}));
  const result = within({ ...limit, signal: controller.signal }, work);
  cut(controller);
  await expect(result).rejects.toMatchObject({ code });
  expect(work.mock.calls[0][0].aborted).toBe(true);
});

test("work does not start after a stop", async () => {
  const work = vi.fn();
  await expect(within({ ...limit, signal: AbortSignal.abort() }, work)).rejects.toThrow("was stopped");
  expect(work).not.toHaveBeenCalled();
});

test("listeners hear an abort in order, except those removed before their turn", () => {
  const controller = new AbortController();
  const { signal } = controller;
  const heard = [];
  const removers = ["a", "b", "c", "d", "e"].map((name) =>
    onAbort(signal, () => {
      heard.push(`${name} ${isAborted(signal)}`);
      removers[0]();
      removers[3]();
    }),
  );
  removers[1]();
  removers[1]();
  expect(isAborted(signal)).toBe(false);
  controller.abort();
  expect(heard).toEqual(["a true", "c true", "e true"]);
});
