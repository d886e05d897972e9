import fc from "fast-check";
import { expect, test } from "vitest";
import { ask, hop, NOW, parsed, spend, thumb, verdict } from "../test/rows.ts";
import { parseRow } from "./index.ts";

test.each([
  [ask("a", { took: -1 }), "the reply is before its ask"],
  [ask("a", { edge: "phone" }), "edge: must be one of chat, work, event"],
  [ask("a", { repliedAt: "soon" }), 'repliedAt: "soon" is not a time'],
  [ask("a", { askedAt: "2026-02-30T00:00:00Z" }), "is not a time"],
  [ask("a", { askedAt: new Date(Number.NaN) }), "askedAt: must be a time"],
  [ask("a", { marker: {} }), "marker: must be a name"],
  [spend("a", -0.5), "usd: must be an amount from 0 up"],
  [spend("a", 1e21), "usd: must be an amount from 0 up"],
  [verdict("a", "G"), "grade: must be one of"],
  [thumb("a", "yes"), "up: "],
  [hop("a", "fetch", NOW, -1), "ms: "],
  [{ type: "wish" }, "type: must be one of"],
])("a wrong row is refused with its cause: %j", (row, cause) => {
  expect(parseRow(row, "Line 3")._unsafeUnwrapErr().message).toContain(cause);
});

test("every spelling of a time is stored as one", () => {
  const spellings = [NOW, NOW / 1000, new Date(NOW), "2026-03-10T12:00:00.000Z", "2026-03-10T13:00:00+01:00"];
  const rows = parsed(spellings.map((at) => spend("a", "1.50", { at })));
  expect(new Set(rows.map(({ at, usd }) => `${at} ${usd}`))).toEqual(new Set(["2026-03-10T12:00:00Z 1.5"]));
});

test("null and an empty text are absent values", () => {
  const [row] = parsed([ask(7, { repliedAt: "", marker: null, world: "", role: "" })]);
  expect([row.id, row.repliedAt, row.marker, row.world, row.role]).toEqual([
    "7",
    ...Array(4).fill(undefined),
  ]);
});

test("a type in capitals and a number in quotes read as the plain ones do", () => {
  expect(parsed([{ ...hop("a", "fetch", NOW, "12.5"), type: " Hop " }])).toEqual(
    parsed([hop("a", "fetch", NOW, 12.5)]),
  );
});

test("an amount that is taken reads back as it was stored", () => {
  const same = fc.property(fc.nat(), fc.integer({ min: -99, max: 9 }), (digits, exponent) => {
    const stored = parsed([spend("a", `${digits}e${exponent}`)]);
    expect(parsed(stored)).toEqual(stored);
  });
  fc.assert(same, { seed: 1, examples: [[1, -41]] });
});
