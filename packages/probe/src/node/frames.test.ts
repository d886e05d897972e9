import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { toReading } from "@watch/core";
import { expect, onTestFinished, test } from "vitest";
import { createGate, observe } from "../index.ts";
import { poll } from "../probe.ts";
import { command } from "./command.ts";
import { file } from "./file.ts";
import { toText } from "./text.ts";

function holding(content) {
  const dir = mkdtempSync(join(tmpdir(), "frames-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  writeFileSync(join(dir, "out"), content);
  return { dir };
}

const PNG = Buffer.from("89504e470d0a1a0a0000000d494844520000000100000001080600", "hex");

test.each([
  ["start\n 10%\r 50%\r100%\ndone\n", "start\n100%\ndone"],
  ["\rFetching 10%\rFetching 55%\r", "Fetching 55%"],
  ["10%\r50%\r100%", "100%"],
  ["resolving\r\x1b[Klinking\r\x1b[K", "linking"],
  ["one\r\r\ntwo\r\r\n", "one\ntwo"],
  ["line 1\rline 2\rline 3\r", "line 1\nline 2\nline 3"],
  ["disk,10%\rdisk,20%\r", "disk,10%\ndisk,20%"],
])("a file and a command both read %j as %j", async (content, text) => {
  for (const probe of [file("out"), command("cat out")])
    expect(await poll(probe, holding(content))).toMatchObject({ text });
});

test("a carriage return in JSON is spacing", async () => {
  expect((await poll(file("out"), holding('{\r"a": 1\r}\n'))).value).toEqual({ a: 1 });
});

test("a command's binary output is a size and a hash, and names separated by NULs are text", async () => {
  expect((await poll(command("cat out"), holding(PNG))).text).toMatch(/^binary data, 27 bytes, sha256 \w+$/);
  expect((await poll(command("cat out"), holding("a.txt\0b.txt\0"))).text).toBe("a.txt\0b.txt\0");
});

test.each([
  ["frames in a file", file("out"), "10%\r50%\n", {}],
  ["old line endings", file("out"), "a\rb\r", {}],
  ["frames from a command", command("cat out"), "10%\r50%\n", { exit: 0 }],
  ["binary output", command("cat out"), PNG, { exit: 0 }],
  ["a broken pipeline", command("cat out absent | cat"), "10%\r50%\n", { exit: 0 }],
])("a watch that the first release stored does not wake for %s", async (_, probe, content, codes) => {
  const released = await toReading(toText(Buffer.from(content)), codes);
  const { edition, ...stored } = observe(createGate(), { out: released }, 0).gate;
  const reading = await poll(probe, holding(content));
  expect(reading.fingerprint).not.toBe(released.fingerprint);
  expect(observe(stored, { out: reading }, 60_000).wake).toBeUndefined();
});
