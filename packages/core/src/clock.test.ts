import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { systemClock } from "./clock.ts";
import { DAY } from "./duration.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

test("a wait longer than setTimeout allows fires on time, and can be cancelled late", () => {
  const [kept, cancelled] = [vi.fn(), vi.fn()];
  systemClock.after(60 * DAY, kept);
  const cancel = systemClock.after(60 * DAY, cancelled);
  vi.advanceTimersByTime(60 * DAY - 1);
  expect(kept).not.toHaveBeenCalled();
  cancel();
  vi.advanceTimersByTime(1);
  expect(kept).toHaveBeenCalledOnce();
  expect(cancelled).not.toHaveBeenCalled();
});

test("long waits share one timer, which goes with the last of them", () => {
  const cancels = Array.from({ length: 100 }, (_, at) => systemClock.after(DAY + at, vi.fn()));
  expect(vi.getTimerCount()).toBe(1);
  for (const cancel of cancels) cancel();
  expect(vi.getTimerCount()).toBe(0);
});

test.each([
  ["a sleep ends a long wait within a minute", DAY, 60_001],
  ["a clock that is set back does not lengthen a long wait", -DAY, DAY],
])("%s", (_, jump, wait) => {
  const fire = vi.fn();
  systemClock.after(DAY, fire);
  vi.setSystemTime(Date.now() + jump);
  vi.advanceTimersByTime(wait);
  expect(fire).toHaveBeenCalledOnce();
});
