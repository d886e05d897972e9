import { streamReading, toReading } from "@watch/core";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { changeText, createGate, observe, wakeText } from "../src/index.ts";

async function wakeFor(before, after) {
  const read = (value) => (value?.stream ? value : toReading(value));
  const { gate } = observe(createGate(), { site: await read(before) }, 0);
  return observe(gate, { site: await read(after) }, 1000).wake;
}
const lineFor = async (before, after) => wakeText({ ...(await wakeFor(before, after)), watch: "site" });
const log = (items) => streamReading({ items, cursor: 0 });

describe("a structure's change", () => {
  const page = (down) => ({
    components: ["Git", "API", "Issues", "Actions", "Packages", "Pages", "Search", "Copilot"].map(
      (name, n) => ({
        id: `k${n}x`,
        name,
        status: name === down ? "major_outage" : "operational",
      }),
    ),
  });

  test.each([
    ["a value", (value) => value],
    ["JSON that a command prints on one line", JSON.stringify],
    ["JSON that a command indents", (value) => JSON.stringify(value, null, 4)],
  ])("names the component that moved, in %s", async (_, written) => {
    const [before, after] = [written(page()), written(page("Actions"))];
    expect((await wakeFor(before, after)).changes[0].paths).toEqual([
      { path: "components[Actions].status", from: "operational", to: "major_outage" },
    ]);
    expect(await lineFor(before, after)).toContain(
      ": components[Actions].status: operational → major_outage (",
    );
  });

  test.each([
    [
      [{ id: 7, ok: true }],
      [
        { id: 3, ok: true },
        { id: 7, ok: false },
      ],
      "[3].id: (none) → 3; [3].ok: (none) → true; [7].ok: true → false",
    ],
    [{ "a.b": 1 }, { "a.b": "1" }, '"a.b": 1 → "1"'],
    [[..."bcdefg"], [..."abcdefg"], '+ "a",'],
  ])("from %j to %j reads %s", async (before, after, text) => {
    expect(changeText((await wakeFor(before, after)).changes[0])).toBe(text);
  });

  test.each(["id", "name", "key", "type"])(
    "names an array's items by their %s, if it is unique",
    async (field) => {
      const pathOf = async (first) => {
        const items = (ok) => [
          { [field]: first, ok: true },
          { [field]: "b", ok },
        ];
        return (await wakeFor(items(true), items(false))).changes[0].paths.map(({ path }) => path);
      };
      expect([await pathOf("a"), await pathOf("b")]).toEqual([["[b].ok"], ["[1].ok"]]);
    },
  );

  test("has paths that name exactly the leaves that differ", async () => {
    const leaf = fc.constantFrom(0, 1, "1", "", null, true);
    const { value } = fc.letrec((again) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        leaf,
        fc.array(again("value"), { maxLength: 3 }),
        fc.dictionary(fc.constantFrom("a", "0", "a.b", "[0]"), again("value"), { maxKeys: 3 }),
      ),
    }));
    const leaves = (at, path) => {
      const entries = typeof at === "object" && at !== null ? Object.entries(at) : [];
      const step = (key) =>
        Array.isArray(at) ? `[${key}]` : /^\w+$/.test(key) ? `.${key}` : `.${JSON.stringify(key)}`;
      return entries.length === 0
        ? [[path, JSON.stringify(at)]]
        : entries.flatMap(([key, item]) => leaves(item, path + step(key)));
    };
    const exact = fc.asyncProperty(value, value, async (a, b) => {
      const [before, after] = [new Map(leaves(a, "v")), new Map(leaves(b, "v"))];
      const differing = [...new Set([...before.keys(), ...after.keys()])].filter(
        (path) => before.get(path) !== after.get(path),
      );
      const paths = (await wakeFor({ v: a }, { v: b }))?.changes[0].paths ?? [];
      const given = paths.map(({ path, from, to }) => [path, JSON.stringify(from), JSON.stringify(to)]);
      expect(given.sort()).toEqual(differing.map((path) => [path, before.get(path), after.get(path)]).sort());
    });
    await fc.assert(exact, { seed: 19, numRuns: 500 });
  });

  test("is described by its lines when it is nested past the limit", async () => {
    const nested = (leaf) => `${"[".repeat(5000)}${leaf}${"]".repeat(5000)}`;
    expect(await lineFor(nested(1), nested(2))).toMatch(/\[1\].* → .*\[2\]/);
  });
});

describe("a long line", () => {
  const filler = "lorem ipsum ".repeat(250);

  test.each([
    ["a page of one line", (word) => `${filler}${word} ${filler}`],
    ["one line of many", (word) => `title\n${filler}${word} ${filler}\nend`],
    ["a value in a structure", (word) => ({ body: `${filler}${word} ${filler}` })],
  ])(
    "is cut around the word that changed, in %s, even once its texts are cut for the journal",
    async (_, page) => {
      const wake = await wakeFor(page("open"), page("closed"));
      const stored = JSON.parse(
        JSON.stringify(wake, (_, value) => (typeof value === "string" ? value.slice(0, 2000) : value)),
      );
      for (const one of [wake, stored])
        expect(wakeText({ ...one, watch: "site" })).toMatch(/ipsum open lorem.* → .*ipsum closed lorem/);
    },
  );

  test("is never shown as two equal sides", async () => {
    const piece = fc.constantFrom(
      "a",
      "b",
      " ",
      "\t",
      "\n",
      "\r",
      "\u00a0",
      "\u200b",
      "😀",
      "😁",
      "\0",
      "⏎",
      "(empty)",
      "x".repeat(150),
      "\u0007".repeat(30),
    );
    const text = fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join(""));
    const distinct = fc.asyncProperty(
      text,
      text,
      text,
      text,
      fc.constantFrom(60, 200, 450),
      async (start, a, b, end, room) => {
        fc.pre(a !== b);
        const [change] = (await wakeFor(start + a + end, start + b + end)).changes;
        const parts = changeText(change, room)
          .replace(/ \(\+\d+ more\)$/, "")
          .split(" | ");
        for (const part of parts) {
          const [from, to] = part.split(" → ");
          expect(from).not.toBe(to);
          if (part.startsWith("+ ")) expect(parts).not.toContain(`- ${part.slice(2)}`);
        }
      },
    );
    await fc.assert(distinct, { seed: 19, numRuns: 2000 });
  });
});

describe("a log's lines", () => {
  test("fold where they differ only in numbers, and the gravest come first", async () => {
    const items = Array.from(
      { length: 150 },
      (_, n) => `12:00:${n} ERROR request ${(n * 7919 + 4096).toString(16)}f1 timed out after ${n} ms`,
    );
    items.splice(140, 0, "12:02:20 FATAL disk 1 is full", "12:02:21 FATAL disk 2 is full");
    const wake = await wakeFor(log([]), log(items));
    expect(wakeText({ ...wake, watch: "site" })).toContain(
      ": + 12:02:20 FATAL disk 1 is full | + 12:02:21 FATAL disk 2 is full | + 12:00:0 ERROR request 1000f1 timed out after 0 ms (×150) (",
    );
    expect(wake.changes[0].added).toEqual(items);
  });

  test("come rarest first among those that are equally grave", async () => {
    const times = (count, text) => Array.from({ length: count }, (_, n) => `ERROR ${text} ${n}`);
    const items = [...times(50, "timeout"), ...times(9, "refused"), "ERROR bad checksum"];
    expect(await lineFor(log([]), log(items))).toMatch(/bad checksum.*refused 0 \(×9\).*timeout 0 \(×50\)/);
  });

  test("show a traceback by its first line and its last", async () => {
    const traceback = [
      "Traceback (most recent call last):",
      ...Array(40).fill('  File "app.py", line 3, in main'),
      "KeyError: 'user'",
    ].join("\n");
    expect(await lineFor(log([]), log([traceback]))).toContain(
      "+ Traceback (most recent call last): … KeyError: 'user'",
    );
  });
});

test("a state that the first release read differently is no news on upgrade, and only then", async () => {
  const old = await toReading("10%\r100%");
  const corrected = { ...(await toReading("100%")), formerly: old.fingerprint };
  const { edition, ...released } = observe(createGate(), { job: old }, 0).gate;
  expect(observe(released, { job: corrected }, 1000)).toMatchObject({ journal: [], moves: [] });
  expect(observe({ ...released, edition }, { job: corrected }, 1000).wake).toBeDefined();
});
