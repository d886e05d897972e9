import { expect, test } from "vitest";
import { hideCredentials } from "./credentials.ts";
import { byteLength, clip, count, oneLine, printable } from "./text.ts";

test("control characters are spelled out, other than line feeds and tabs", () => {
  expect(printable("a\u001b[2J\r\u202e\n\t😀")).toBe("a\\u001b[2J\\u000d\\u202e\n\t😀");
});

test("a clip fits its limit and never splits a character", () => {
  expect([clip("abc", 3), clip("abcd", 3), clip("a😀b", 3)]).toEqual(["abc", "ab…", "a…"]);
});

test("one line shows its breaks, and fits even after spelling", () => {
  expect([oneLine("a\r\nb\tc", 20), oneLine("\0\0\0", 7)]).toEqual(["a ⏎ b c", "\\u0000…"]);
});

test("counts agree with their noun, and bytes are UTF-8", () => {
  expect([count(1, "wake"), count(1200, "wake"), byteLength("é😀")]).toEqual(["1 wake", "1,200 wakes", 6]);
});

test("a URL's credentials are hidden, and nothing else", () => {
  expect(hideCredentials("db://me:p@ss@host/a http://host/@me")).toBe("db://***@host/a http://host/@me");
});
