import { expect, test } from "vitest";
import { DAY, MINUTE } from "../duration.ts";
import { pacedAt } from "./pacing.ts";

test("a one-shot is 15 to 60 minutes out, and 30 unless a pace is given", () => {
  const paces = [14 * MINUTE, undefined, 61 * MINUTE];
  expect(paces.map((pace) => pacedAt("active", 0, DAY, pace) / MINUTE)).toEqual([15, 30, 60]);
});
