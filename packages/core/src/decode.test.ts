import fc from "fast-check";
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

test("a saved replacement character does not make its line another encoding", () => {
  const bytes = Buffer.concat([Buffer.from("é \ufffd\n"), Buffer.from("café", "latin1")]);
  expect(decodeText(bytes)).toBe("é \ufffd\ncafé");
});

test.each(["😀", "─", "一"])("UTF-16 with no mark may hold %s", (character) => {
  expect(decodeText(utf16(text + character))).toBe(text + character);
  expect(decodeText(utf16(text + character).swap16())).toBe(text + character);
});

test("any text reads back from each marked encoding", () => {
  const same = fc.property(fc.string({ unit: "grapheme" }), (some) => {
    const marked = `\ufeff${some}`;
    for (const bytes of [Buffer.from(marked), utf16(marked), utf16(marked).swap16()])
      expect(decodeText(bytes)).toBe(some);
  });
  fc.assert(same, { seed: 1 });
});
