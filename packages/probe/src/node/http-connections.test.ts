import { expect, test, vi } from "vitest";
import { limitConcurrency } from "./http-connections.ts";

test("a burst goes through a few at a time, and all of it goes", async () => {
  let [now, most] = [0, 0];
  const request = async () => {
    most = Math.max(most, ++now);
    await Promise.resolve();
    return now--;
  };
  expect(await Promise.all(Array.from({ length: 1000 }, () => limitConcurrency(request)))).toHaveLength(1000);
  expect(most).toBe(32);
});

test("requests that hang do not keep out the next", async () => {
  vi.useFakeTimers();
  for (let hung = 0; hung < 64; hung++) void limitConcurrency(() => new Promise(() => {}));
  const next = limitConcurrency(async () => "through");
  await vi.advanceTimersByTimeAsync(50);
  vi.useRealTimers();
  expect(await next).toBe("through");
});
