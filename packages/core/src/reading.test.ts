import { expect, test } from "vitest";
import { hashText } from "./hash.ts";
import { MAX_OUTPUT_BYTES } from "./json.ts";
import { failedReading, toReading } from "./reading.ts";

test("text is fingerprinted as it is, with nothing masked", async () => {
  expect(await toReading("up 31ms")).toMatchObject({
    raw: "up 31ms",
    fingerprint: await hashText("up 31ms"),
  });
});

test("a structure is fingerprinted as stable JSON, and shown as lines", async () => {
  expect(await toReading({ b: 1, a: 2 })).toMatchObject({
    text: '{\n  "a": 2,\n  "b": 1\n}',
    fingerprint: await hashText('{"a":2,"b":1}'),
  });
});

test("an exit code or a status is part of the state", async () => {
  const codes = [{}, { exit: 0 }, { exit: 1 }, { status: 200 }];
  const readings = await Promise.all(codes.map((code) => toReading("same", code)));
  expect(new Set(readings.map(({ fingerprint }) => fingerprint)).size).toBe(4);
});

test("a value that JSON would flatten, or one too large, is unmeasured", async () => {
  expect((await toReading({ jobs: new Map() })).error).toContain("value.jobs is a Map");
  expect((await toReading("x".repeat(MAX_OUTPUT_BYTES + 1))).error).toContain("16 MiB");
});

test.each([
  ["a text", (bytes) => "é".repeat(bytes >> 1) + "x".repeat(bytes % 2)],
  ["a structure", (bytes) => ["é".repeat((bytes >> 1) - 2) + "x".repeat(bytes % 2)]],
])("the size of %s is counted in bytes", async (_, valueWith) => {
  expect((await toReading(valueWith(MAX_OUTPUT_BYTES))).measured).toBe(true);
  expect((await toReading(valueWith(MAX_OUTPUT_BYTES + 1))).error).toContain("16 MiB");
});

test("a value whose shared parts would spell out to terabytes is refused", async () => {
  let value = ["laugh"];
  for (let level = 0; level < 40; level++) value = [value, value];
  expect((await toReading(value)).error).toContain("16 MiB");
});

test("deep JSON is indented only while that adds no more than the limit", async () => {
  const deep = (items) => `${"[".repeat(200)}${Array(items).fill(0)}${"]".repeat(200)}`;
  const { text } = await toReading(JSON.parse(deep(41_000)));
  expect(text.split("\n")).toHaveLength(41_400);
  expect((await toReading(JSON.parse(deep(42_000)))).text === deep(42_000)).toBe(true);
});

test("a failure's cause is short and holds no credentials", () => {
  const { error } = failedReading(`db://me:secret@host ${"x".repeat(5000)}`);
  expect(error).toMatch(/^db:\/\/\*\*\*@host x+…$/);
  expect(error.length).toBeLessThanOrEqual(2000);
});
