import { expect, test } from "vitest";
import { decidingLine } from "./deciding-line.ts";

const ready = (text) => text.includes("ready");

test("the deciding line is the first that satisfies the predicate", () => {
  expect(decidingLine("booting\nready on 8080\nready on 8081", ready)).toBe("ready on 8080");
});

test("a long line is cut around the match", () => {
  expect(decidingLine(`${"a".repeat(3000)} ready ${"b".repeat(3000)}`, ready)).toMatch(
    /^…a{154} ready b{99}…$/,
  );
});

test("no line is named for a short state, an absence or a structure", () => {
  expect(decidingLine("ready", ready)).toBeUndefined();
  expect(decidingLine("a\nb", (text) => !text.includes("error"))).toBeUndefined();
  expect(decidingLine('{\n"ok": true\n}', (text) => JSON.parse(text).ok)).toBeUndefined();
});
