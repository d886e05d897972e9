import fc from "fast-check";
import { expect, test } from "vitest";
import { eachJsonRow } from "./json-rows.ts";

test("any rows read as JSON.parse reads them, in every layout and wherever a piece ends", async () => {
  const text = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.constantFrom("\ufeff", "\ud83d", '\\"}', "\x01é😀"),
  );
  const rows = fc.array(fc.record({ text, value: fc.jsonValue({ stringUnit: "binary" }) }));
  const layout = fc.constantFrom(
    (all) => all.map((row) => `${JSON.stringify(row)}\n`).join("// note\n"),
    (all) => all.map((row) => JSON.stringify(row, null, 2)).join("\n"),
    (all) => JSON.stringify(all),
    (all) => JSON.stringify(all, null, 2),
  );
  const same = fc.asyncProperty(rows, layout, fc.integer({ min: 1, max: 300 }), async (all, write, size) => {
    async function* pieces() {
      yield* write(all).match(new RegExp(`.{1,${size}}`, "gsu")) ?? [];
    }
    const read: object[] = [];
    await eachJsonRow({ name: "rows", head: "", pieces: pieces() }, (row) => read.push(row));
    expect(JSON.stringify(read)).toBe(JSON.stringify(all));
  });
  await fc.assert(same, { seed: 1, numRuns: 300 });
});
