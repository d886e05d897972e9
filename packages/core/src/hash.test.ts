import { expect, test } from "vitest";
import xxhash from "xxhash-wasm";
import { hashText } from "./hash.ts";

test("gives the known xxHash64 values", async () => {
  expect([await hashText(""), await hashText("abc")]).toEqual(["ef46db3751d8e999", "44bc2cf5ad770999"]);
});

test("a text long enough to be streamed hashes as it would in one piece", async () => {
  const text = "a😀é".repeat(50_000);
  expect(await hashText(text)).toBe((await xxhash()).h64ToString(text));
});
