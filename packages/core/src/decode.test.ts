import { expect, test } from "vitest";
import { decodeText } from "./decode.ts";

const text = "café costs 5 €, or so";
const utf16 = (text) => Buffer.from(text, "utf16le");

test.each([
  ["UTF-8", Buffer.from(text)],
  ["marked UTF-8", Buffer.from(`\ufeff${text}`)],
  ["UTF-16LE", utf16(text)],
  ["marked UTF-16LE", utf16(`\ufeff${text}`)],
  ["UTF-16BE", utf16(text).swap16()],
  ["marked UTF-16BE", utf16(`\ufeff${text}`).swap16()],
  ["Windows-1252", Buffer.from(text.replace("€", "\x80"), "latin1")],
])("%s reads as the same text", (_, bytes) => {
  expect(decodeText(bytes)).toBe(text);
});

test("a charset is used, unless it is unknown or a mark outranks it", () => {
  expect(decodeText(Uint8Array.of(0xe0), "windows-1251")).toBe("а");
  expect(decodeText(Buffer.from(text), "nonsense")).toBe(text);
  expect(decodeText(Buffer.from(`\ufeff${text}`), "latin1")).toBe(text);
});

test("one line in another encoding does not garble the rest", () => {
  const bytes = Buffer.concat([Buffer.from("a → b\n"), Buffer.from("café\n", "latin1")]);
  expect(decodeText(bytes)).toBe("a → b\ncafé\n");
});
