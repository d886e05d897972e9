import { expect, test } from "vitest";
import { boundedRead, lintLedger, parseLedger, renderLedger } from "../src/index.ts";
import { add, ban, linesIn, NOW, offer, parse, refusal, textOf, trap } from "./ledgers.ts";

const HEAD = "## Standing\n### Prohibitions\n- `first` Do not.\n";
const SIZE = 40_000 * Number(process.env.LEDGER_RUNS ?? 1);
const fill = (unit, size) => unit.repeat(size / unit.length);
const RUNS_OF = [
  "(",
  " ",
  "`",
  "`a ",
  "$",
  "&a",
  "_",
  "\\",
  " #",
  "- ",
  "[",
  "<!-- class: ",
  "I a",
  "a-",
  ",",
];

test.each([
  ...["<!--\n", "<!--\n\n\nx\n", "\n", "```a\n", "- `k` x\n", "- x\n", "### x\n", "x\n"].map((unit) => [
    unit,
    fill(unit, SIZE),
  ]),
  ...RUNS_OF.map((unit) => [
    unit,
    fill(
      ["### a", "- a", "  - cites: a", "a"].map((start) => `${start}${fill(unit, 8000)}a\n`).join(""),
      SIZE,
    ),
  ]),
])("a file flooded with %j is read, linted and edited", (_, flood) => {
  const ledger = parse(HEAD + flood);
  expect(renderLedger(ledger) === HEAD + flood).toBe(true);
  expect(lintLedger(ledger, NOW).filter(({ key }) => key === "first")).toEqual([]);
  expect(boundedRead(add(ledger, trap).ledger, NOW, { maxBytes: 2000 }).lines[0].key).toBe("first");
});

test.each(RUNS_OF)("a long line of %j comes back whole, or is refused as too long", (unit) => {
  for (const size of [2500, 16_000]) {
    const text = fill(unit, size);
    offer({ ...ban, text }).match(
      ({ ledger }) => expect(linesIn(renderLedger(ledger))[0].text).toBe(text),
      ({ code }) => expect([code, size]).toEqual(["line-too-long", 16_000]),
    );
  }
});

test("a line over 16 KiB is refused by name, wherever its bulk is", () => {
  const bulk = "`a ".repeat(1_000_000);
  for (const part of [
    { text: bulk },
    { text: "é".repeat(9000) },
    { fields: { bulk } },
    { while: bulk },
    { by: bulk },
  ]) {
    expect(refusal({ ...ban, ...part }).code).toBe("line-too-long");
  }
  expect(parseLedger(`${HEAD}- ${bulk}`)._unsafeUnwrapErr().message).toMatch(/Line 4 .* 16 KiB/);
});

test.each([
  ["ledger-too-large", "x".repeat(32 * 1024 * 1024 + 1)],
  ["newer-format", textOf([]).replace("format: 1", "format: 2")],
  ["damaged-ledger", ""],
  ["damaged-ledger", "# A shopping list\n- eggs\n"],
])("a file that cannot be a ledger is refused as %s", (code, text) => {
  expect(parseLedger(text)._unsafeUnwrapErr().code).toBe(code);
});
