import fc from "fast-check";
import { expect, test } from "vitest";
import { parseThreshold } from "./threshold.ts";

test("a level that no number can reach is refused", () => {
  expect(parseThreshold("usd_today > 1e999")._unsafeUnwrapErr().code).toBe("bad-threshold");
});

test("a megabyte of digits is refused without hanging", () => {
  expect(parseThreshold(`a > ${"1".repeat(1e6)}x`)._unsafeUnwrapErr().code).toBe("bad-threshold");
});

test("any finite level reads back", () => {
  const levels = fc.double({ noNaN: true, noDefaultInfinity: true });
  const same = fc.property(levels, (level) => parseThreshold(`a>=${level}`)._unsafeUnwrap().level === level);
  fc.assert(same, { seed: 1 });
});
