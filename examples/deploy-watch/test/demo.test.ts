import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";

test("the demo refuses the rollback, asks once, resumes in silence, and recovers", async () => {
  const options = { cwd: new URL("..", import.meta.url), timeout: 280_000 };
  const { stdout, stderr } = await promisify(execFile)("npm", ["start", "--silent"], options);
  const story = [...stdout.matchAll(/^ {2}([a-z]+) /gm)].map(([, label]) => label).join(" ");
  expect(story).toMatch(/^baseline wake wake refused ping (repeat ){4}resumed repeat wake ping$/);
  expect(stdout).toContain("rollback is forbidden by no-rollback");
  expect(stdout).toContain("0 new wakes, 1 ask still open");
  expect(stdout).toMatch(/wakes 3 · rollbacks 0.*# Ledger: deploy.*deploy is BUILDING/s);
  expect(stderr).toBe("");
});
