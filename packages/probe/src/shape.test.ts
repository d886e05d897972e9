import { expect, test } from "vitest";
import { fromFunction } from "./function.ts";
import { poll } from "./probe.ts";

const read = (raw, options) => poll(fromFunction(() => raw, options));

test("selects, then masks, then sorts, and keeps the raw value", async () => {
  const raw = { jobs: [{ id: "1 b 2" }, { id: "9 a" }] };
  const reading = await read(raw, { select: (all) => all.jobs, mask: /\d/, sort: true });
  expect(reading.value).toEqual([{ id: "<masked> a" }, { id: "<masked> b <masked>" }]);
  expect(reading.raw).toEqual({ jobs: [{ id: "1 b 2" }, { id: "9 a" }] });
  expect((await read("b\na\n", { sort: true })).value).toBe("a\nb\n");
});

test.each([
  ["select throws", "x", { select: JSON.parse }, /select failed/],
  ["a mask meets a Map", new Map(), { mask: /x/ }, /a Map/],
  ["there is nothing to sort", {}, { sort: true }, /text or an array/],
  ["a mask backtracks without end", `${"a".repeat(60)}!`, { mask: /(a+)+$/ }, /limit of 2s/],
])("the poll fails when %s", async (_, raw, options, error) => {
  expect((await read(raw, options)).error).toMatch(error);
});

test.each([{ mask: "x" }, { timeout: 5 }, { selct: 1 }])("%j is refused at definition", (options) => {
  expect(() => fromFunction(() => 1, options)).toThrow(Object.keys(options)[0]);
});
