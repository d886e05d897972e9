import {
  appendFileSync,
  mkdirSync,
  mkdtempSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** A real folder that lasts for one test. */
export function tempFolder() {
  const dir = mkdtempSync(join(tmpdir(), "watch-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const at = (name: string) => join(dir, name);
  return {
    dir,
    at,
    write(name: string, content: string | Buffer) {
      mkdirSync(dirname(at(name)), { recursive: true });
      writeFileSync(at(name), content);
    },
    append: (name: string, content: string | Buffer) => appendFileSync(at(name), content),
    move: (from: string, to: string) => renameSync(at(from), at(to)),
    link(name: string, target: string) {
      symlinkSync(target, at("new-link"));
      renameSync(at("new-link"), at(name));
    },
  };
}

/** The ways that one text is saved. */
export const SAVED: [string, (text: string) => Buffer][] = [
  ["CRLF", (text) => Buffer.from(text.replaceAll("\n", "\r\n"))],
  ["a BOM", (text) => Buffer.from(`\ufeff${text}`)],
  ["Latin-1", (text) => Buffer.from(text, "latin1")],
  ["UTF-16LE", (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le")],
  ["UTF-16BE", (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
  ["unmarked UTF-16", (text) => Buffer.from(text, "utf16le")],
];
