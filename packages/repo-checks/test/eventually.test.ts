import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { eventually } from "./eventually.ts";

test("a wait gives the result of the first try that passes", async () => {
  let tries = 0;
  const third = async () => {
    expect(++tries).toBeGreaterThan(2);
    return tries;
  };
  expect(await eventually(third)).toBe(3);
});

test("a wait that runs out fails with the check's own error", async () => {
  const never = () => Promise.reject(new Error("still down"));
  await expect(eventually(never, { timeout: 1 })).rejects.toThrow("still down");
});

/** Vitest's own waits give up after a second. */
const IMPATIENT = /\bvi\s*\.wait(For|Until)\b|\bexpect\s*\.poll\b/;

test("no test waits in any other way", () => {
  const cwd = fileURLToPath(new URL("../../..", import.meta.url));
  const files = globSync("{packages,examples}/**/{*.test.ts,test/**/*.ts,packaging/*.ts}", {
    cwd,
    absolute: true,
    ignore: ["**/node_modules", "**/dist"],
  });
  expect(files).toContainEqual(expect.stringContaining("fleet/test/processes.ts"));
  expect(files.filter((file) => IMPATIENT.test(readFileSync(file, "utf8")))).toEqual([]);
});

test.each([
  ["vi", "waitFor"],
  ["vi", "waitUntil"],
  ["expect\n  ", "poll"],
])("%j with %s counts as another way", (owner, method) => {
  expect(`await ${owner}.${method}(ready)`).toMatch(IMPATIENT);
});
