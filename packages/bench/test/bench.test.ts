import { expect, test } from "vitest";
import { prove } from "../src/contender.ts";
import { bench } from "./run-bench.ts";

test("an unknown row is refused, with the names to choose from", () => {
  const { status, stderr } = bench("--only", "htp");
  expect(status).toBe(2);
  expect(stderr).toMatch(/no row "htp".*command, http/);
});

test("a contender that misses a planted change fails its row", async () => {
  const blind = { name: "blind", programs: [{ until: async () => {} }], plant: () => 3, seen: () => 0 };
  await expect(prove(blind)).rejects.toThrow("blind reported 0 changes, and 3 were planted.");
});
