import fc from "fast-check";
import { expect, test } from "vitest";
import { contentValue, toContent } from "../content.ts";

test("a coloured log that starts with a bracket is text, however many brackets it opens", () => {
  const text = "[INFO] \x1b[32mok\x1b[0m\n".repeat(300);
  expect(toContent(text)).toEqual({ text });
});

test("JSON is read to the limit of nesting, and refused past it", () => {
  const nested = (pairs) => `${'{"a":['.repeat(pairs)}${"]}".repeat(pairs)}`;
  expect(toContent(nested(100)).json).toBe(nested(100));
  expect(() => toContent(`[${nested(100)}]`)).toThrow("nested deeper");
});

test("a number too large for a double keeps its digits", () => {
  expect(contentValue(toContent("[9007199254740993, 1e999, 1e20]"))).toEqual([
    "9007199254740993",
    "1e999",
    1e20,
  ]);
});

test("a text is JSON exactly when JSON.parse reads it", () => {
  const big = "12345678901234567890";
  const sample = `{"a":[1,-2.5e3,"x\\"]",${big}],"b":{"c":1e999}}`;
  const mutated = fc
    .tuple(fc.nat(sample.length), fc.nat(3), fc.constantFrom(...'"\\[]{}:,0-.e ', "", big))
    .map(([at, cut, typed]) => sample.slice(0, at) + typed + sample.slice(at + cut));
  const agrees = fc.property(mutated, (text) => {
    const parsing = expect(() => JSON.parse(text));
    if (toContent(text, true).json === undefined) parsing.toThrow();
    else parsing.not.toThrow();
  });
  fc.assert(agrees, { seed: 1, numRuns: 500, examples: [[`[0${big}]`], [`{${big} :1}`], ["[1.e999]"]] });
});
