import fc from "fast-check";
import { expect, test } from "vitest";
import { tempFolder } from "../../test/folder.ts";
import { follower } from "../../test/follower.ts";
import { linearPattern } from "../patterns/linear.ts";
import { LiteralSearch, literalsOf } from "./log-literals.ts";

const re2 = (source) => linearPattern(source)._unsafeUnwrap();
const LINE = "2026-01-01 12:00:00 INFO served /a in 3 ms\n";
const filler = (bytes) => LINE.repeat(Math.ceil(bytes / LINE.length));

function written(text) {
  const folder = tempFolder();
  folder.write("app.log", text);
  return {
    ...folder,
    follow: (options, path = "app.log") => follower(folder.dir, path, { from: "start", ...options }),
  };
}

test.each([
  [/ERROR|FATAL/, ["ERROR", "FATAL"]],
  [/\b(?:ERROR|FATAL)\b.*db/, ["ERROR", "FATAL"]],
  [/^\[\d+\] colou?r\.x/, ["] colo"]],
  [/(?!healthy)down(stream)?/, ["down"]],
  [re2("(?i)fatal"), ["fatal"]],
  [/ERROR|\d/, undefined],
  [/\x41BC/, undefined],
  [re2("a(?i)bcd"), undefined],
  [{ source: "ERROR", test: () => true }, undefined],
])("the literals of %s are %j", (pattern, texts) => {
  expect(literalsOf(pattern)?.texts).toEqual(texts);
});

test("a line that a pattern matches always has one of its literals", () => {
  const parts = String.raw`a a b b ab k | | ( ) ( ) (?: (?! (?<= (?i) ? * + {0,2} {2} { } [ab] [^a] [^] [ ] . \. \b \w \1 \x61 ^ $ -`;
  const text = (pieces, maxLength) =>
    fc.array(fc.constantFrom(...pieces), { maxLength }).map((all) => all.join(""));
  const lines = fc.sample(text([..."aaabbbAk\u212a.-{]"], 5), { seed: 1, numRuns: 150 });
  let checked = 0;
  for (const source of fc.sample(text(parts.split(" "), 7), { seed: 1, numRuns: 3000 })) {
    const patterns = [linearPattern(source).unwrapOr(undefined)];
    for (const flags of ["", "iu"]) {
      try {
        patterns.push(new RegExp(source, flags));
      } catch {
        // Many of these are not patterns.
      }
    }
    for (const pattern of patterns) {
      const literals = pattern && literalsOf(pattern);
      if (!literals) continue;
      const search = new LiteralSearch(literals);
      expect(
        lines.filter((line) => !search.isIn(line) && pattern.test(line)),
        source,
      ).toEqual([]);
      checked++;
    }
  }
  expect(checked).toBeGreaterThan(500);
});

test("a literal is found at any place in a block", () => {
  const search = new LiteralSearch(literalsOf(/FATAL|OOM/));
  const places = Array.from({ length: 16 }, (_, n) => 65_528 + n);
  expect(places.map((at) => search.indexIn(Buffer.from(`${" ".repeat(at)}FATAL OOM`)))).toEqual(places);
});

test("one poll finds a match behind 40 MB, and leaves a line that is not whole", async () => {
  const { follow, append } = written(`${filler(40e6)}FATAL disk\n${filler(1e6)}FAT`);
  const polls = [/FATAL/, /panic|fatal/i, re2("ERROR|FATAL")].map((match) => follow({ match }));
  for (const next of polls) expect(await next()).toEqual({ items: ["FATAL disk"] });
  expect(await follow({ match: /FATAL/ }, "*.log")()).toEqual({ items: ["app.log: FATAL disk"] });
  append("app.log", "AL again\n");
  for (const next of polls) expect(await next()).toEqual({ items: ["FATAL again"] });
});

test.each([
  ["a line across two reads", `${"x".repeat(60_000)} FATAL\n`.repeat(20), {}],
  ["a line longer than a read", `FATAL ${"x".repeat(3e6)} FATAL\n`, {}],
  ["a redrawn line", "10%\rFA\x1b[KTAL\n", {}],
  ["Latin-1", Buffer.from("caf\xe9 FATAL\n", "latin1"), {}],
  ["bytes that are not text", Buffer.from("\x1f\x8b\x08\0\xff\x01\n", "latin1"), { match: /^binary/ }],
  [
    "a trace",
    "ERROR failed\nTraceback (most recent call last):\n  f()\nOSError: FATAL\n",
    { multiline: true },
  ],
  ["a long trace", `ERROR failed\n${"  frame\n".repeat(200_000)}  FATAL\n`, { multiline: true }],
  ["an event with a first line", "2026 failed\nbecause\nFATAL\nso\n", { multiline: /^2026/ }],
])(
  "searching ahead finds what testing each line finds: %s",
  async (_, planted, { match = /FATAL/, ...options }) => {
    const around = Buffer.from(filler(1_300_000));
    const { follow } = written(Buffer.concat([around, Buffer.from(planted), around]));
    const tested = await follow({ ...options, match: { test: (line) => match.test(line) } })();
    expect(tested.items).not.toEqual([]);
    expect((await follow({ ...options, match })()).items).toEqual(tested.items);
  },
);

test.each(["app.log", "*.log"])("a poll of %s that runs out of time keeps its progress", async (path) => {
  const { follow } = written(`${filler(2e6)}FATAL disk\nend\n`);
  // This clock never ends a poll, so only the time for reading runs out.
  const clock = { now: () => 0, after: () => () => undefined };
  const next = follow({ match: /FATAL/, timeout: "1ms" }, path);
  const polls = [await next({ clock })];
  while (polls.at(-1).behindBytes && polls.length < 20) polls.push(await next({ clock }));
  expect(polls.length).toBeGreaterThan(1);
  expect(polls.flatMap(({ items }) => items)).toEqual([expect.stringContaining("FATAL disk")]);
});
