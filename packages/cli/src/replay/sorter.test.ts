import fc from "fast-check";
import { expect, test } from "vitest";
import { inTimeOrder } from "./row.ts";
import { RowSorter } from "./sorter.ts";

test("sorts as a stable sort in memory does, whatever the size of a run", () => {
  const row = fc.record({
    at: fc.nat(9),
    watch: fc.constantFrom("a", "b"),
    kind: fc.constantFrom("text", "json", "error"),
    text: fc.string({ unit: "binary" }),
  });
  fc.assert(
    fc.property(fc.array(row, { maxLength: 900, size: "max" }), fc.nat(60_000), (rows, runBytes) => {
      const sorter = new RowSorter(runBytes);
      for (const each of rows) sorter.add(each);
      const sorted = [...sorter.sorted()];
      sorter.close();
      expect(sorted).toEqual(rows.toSorted(inTimeOrder));
    }),
    { seed: 1, numRuns: 30 },
  );
});
