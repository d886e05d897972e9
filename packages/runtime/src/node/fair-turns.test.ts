import { expect, test } from "vitest";
import { fairTurns } from "./fair-turns.ts";

test("a crowd of writers leaves the event loop its turns, and all get through", async () => {
  const turnFor = fairTurns();
  let written = 0;
  const all = Array.from({ length: 100 }, async (_, n) => {
    await turnFor(`w${n}`);
    written++;
  });
  await new Promise(setImmediate);
  expect(written).toBeLessThanOrEqual(16);
  await Promise.all(all);
  expect(written).toBe(100);
});
