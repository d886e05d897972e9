import { expect, test } from "vitest";
import { poll } from "../src/index.ts";
import { file } from "../src/node.ts";
import { tempFolder } from "./folder.ts";

const text = "café costs 5 €\nopen\n";
const utf16 = (text) => Buffer.from(text, "utf16le");
const bytes = (latin1) => Buffer.from(latin1, "latin1");

// Watches have these fingerprints stored. If one changed, an upgrade would wake them for nothing.
test.each([
  ["UTF-8", Buffer.from(text), "5ffa033a4961fb36"],
  ["marked UTF-8 with CRLF", Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`), "5ffa033a4961fb36"],
  ["marked UTF-16LE", utf16(`\ufeff${text}`), "5ffa033a4961fb36"],
  ["marked UTF-16BE", utf16(`\ufeff${text}`).swap16(), "5ffa033a4961fb36"],
  ["unmarked UTF-16LE", utf16(text), "5ffa033a4961fb36"],
  ["unmarked UTF-16BE", utf16(text).swap16(), "5ffa033a4961fb36"],
  ["Windows-1252", bytes(text.replace("€", "\x80")), "5ffa033a4961fb36"],
  [
    "one Latin-1 line among UTF-8",
    Buffer.concat([Buffer.from("a → b\n"), bytes("café\n")]),
    "7f1624fa0b56f545",
  ],
  ["marked UTF-8 with a stray byte", bytes("\xef\xbb\xbfcaf\xe9"), "f2306428bc1d579e"],
  ["binary data", bytes("\x00\x00\x01\xff"), "3eae9dd9e3b1a87b"],
  [
    "JSON with numbers that no double holds",
    bytes('{"b":9007199254740993,"a":[1e999,1.10,1e20]}'),
    "017c33f7fa846fe8",
  ],
])("a file of %s has the fingerprint that format 1 stored", async (_, content, fingerprint) => {
  const { dir, write } = tempFolder();
  write("state", content);
  expect((await poll(file("state"), { dir })).fingerprint).toBe(fingerprint);
});
