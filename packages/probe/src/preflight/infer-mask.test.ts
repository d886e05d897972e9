import fc from "fast-check";
import { expect, test } from "vitest";
import { linearPattern } from "../patterns/linear.ts";
import { inferMask } from "./infer-mask.ts";

const NOISE = [
  fc.nat(9999).map(String),
  fc.nat(9999).map((ms) => `${ms}ms`),
  fc.uuid(),
  fc.nat().map((seconds) => new Date(seconds * 1000).toISOString()),
];

test("a proposed mask makes its samples the same, in whatever order the noise comes", () => {
  const pairs = NOISE.map((noise) => fc.uniqueArray(noise, { minLength: 2, maxLength: 2 }));
  const same = fc.property(fc.array(fc.oneof(...pairs), { minLength: 1, maxLength: 3 }), (columns) => {
    const lines = [0, 1].map((sample) => `got ${columns.map((pair) => pair[sample]).join(" and ")} today`);
    const mask = linearPattern(inferMask(lines.map((line) => [line])).mask)._unsafeUnwrap();
    expect(mask.replaceAll(lines[0], "#")).toBe(mask.replaceAll(lines[1], "#"));
  });
  fc.assert(same, { seed: 1, numRuns: 50 });
});
