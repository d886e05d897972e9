import fc from "fast-check";
import { expect, test } from "vitest";
import { unsourcedFigures } from "./draft.ts";

test("a figure is unsourced until the evidence carries its value, however that prints", () => {
  const sourced = fc.property(fc.nat(), fc.nat(12), (digits, places) => {
    const value = Number(`${digits}e-${places}`);
    const figure = value.toLocaleString("en-US", { maximumFractionDigits: 12 });
    expect(unsourcedFigures(`It is ${figure}.`, [])).toEqual([figure]);
    expect(unsourcedFigures(`It is ${figure}.`, [{ subject: "rate", value }])).toEqual([]);
  });
  fc.assert(sourced, { seed: 1, examples: [[1, 7]] });
});
