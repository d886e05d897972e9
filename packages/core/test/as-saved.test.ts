import fc from "fast-check";
import { format } from "prettier";
import { expect, test } from "vitest";
import { renderLedger } from "../src/index.ts";
import { decodeText } from "../src/internal.ts";
import {
  add,
  ban,
  board,
  hold,
  hostileDrafts,
  legal,
  linesIn,
  mechanism,
  parse,
  pass,
  runs,
  textOf,
  trap,
} from "./ledgers.ts";

const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const dated = (spelling) => (text) =>
  text.replaceAll("evidence: 2026-03-04T10:00:00Z", `evidence: ${spelling}`);
const WAYS = {
  "with CRLF": (text) => text.replaceAll("\n", "\r\n"),
  "with a byte order mark": (text) => `\ufeff${text}`,
  "as UTF-16LE": (text) => decodeText(utf16(text)),
  "as UTF-16BE": (text) => decodeText(utf16(text).swap16()),
  "with * bullets": (text) => text.replace(/^( *)- /gm, "$1* "),
  "with + bullets": (text) => text.replace(/^( *)- /gm, "$1+ "),
  "with • bullets": (text) => text.replace(/^( *)- /gm, "$1• "),
  "with headings in capitals": (text) => text.replace(/^#.*/gm, (heading) => heading.toUpperCase()),
  "with blank lines everywhere": (text) => text.replaceAll("\n", "\n\n"),
  "with a title above": (text) => `Team notes\n==========\n\n${text}`,
  "with dates in words": dated("March 4, 2026 10:00 am"),
  "with dates in another zone": dated("2026-03-04 12:00:00+02:00"),
  "by Prettier": (text) => format(text, { parser: "markdown" }),
  "by Prettier, wrapping prose": (text) => format(text, { parser: "markdown", proseWrap: "always" }),
};

test.each(Object.entries(WAYS))(
  "a ledger saved %s gives the same lines, hostile text included",
  async (_, save) => {
    await fc.assert(
      fc.asyncProperty(hostileDrafts, async (drafts) => {
        const text = textOf([...drafts, trap, hold, pass], legal);
        expect(linesIn(await save(text))).toEqual(linesIn(text));
      }),
      runs(20),
    );
  },
);

test.each(["– while: never", "#general", "-`forged` line", "---"])(
  "%s stays text when a formatter wraps it to the start of a row",
  async (tail) => {
    const text = textOf([{ ...ban, text: `${"x".repeat(64)} ${tail}` }]);
    expect(linesIn(await WAYS["by Prettier, wrapping prose"](text))).toEqual(linesIn(text));
  },
);

test("an edit keeps the file's line endings and bullets", () => {
  const saved = (drafts) => WAYS["with CRLF"](WAYS["with * bullets"](textOf(drafts)));
  const changed = { ...board, text: "deploy is ERROR." };
  expect(renderLedger(add(parse(saved([mechanism, board])), changed).ledger)).toBe(
    saved([mechanism, changed]),
  );
});

test.each(["移行中はロールバックしないでください。", "迁移期间不要回滚，API 除外。", "롤백하지 마세요 "])(
  "a long line of %s survives wrapping",
  async (unit) => {
    const text = textOf([{ ...ban, text: unit.repeat(12) }]);
    expect(linesIn(await WAYS["by Prettier, wrapping prose"](text))).toEqual(linesIn(text));
  },
);
