import { virtualClock } from "@watch/testing";
import { expect, test, vi } from "vitest";
import { QUIET, Scheduler } from "../src/engine/scheduler.ts";

test.each([
  ["a quiet run asks no other task again", QUIET, 1],
  ["any other run asks them all", undefined, 4],
])("%s, and they keep their times", async (_, outcome, asked) => {
  const clock = virtualClock(0);
  let [beatAt, slowAt] = [1000, 3500];
  const beat = {
    dueAt: () => beatAt,
    async run() {
      beatAt += 1000;
      return outcome;
    },
  };
  const slow = {
    dueAt: vi.fn(() => slowAt),
    run: vi.fn(async () => {
      slowAt = undefined;
    }),
  };
  const scheduler = new Scheduler([beat, slow], clock, { failed: vi.fn(), idle: vi.fn() });
  scheduler.pump();
  await clock.advance(3499);
  expect([beatAt, slow.dueAt.mock.calls.length, slow.run.mock.calls.length]).toEqual([4000, asked, 0]);
  await clock.advance(1);
  expect(slow.run).toHaveBeenCalledOnce();
  await scheduler.close();
});
