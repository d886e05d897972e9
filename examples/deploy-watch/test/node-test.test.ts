import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";

test("the simulator needs nothing from vitest: it passes under node:test", async () => {
  const args = ["--import", "jiti/register", "--test-reporter=tap", "test/deploy.node.ts"];
  const options = { cwd: new URL("..", import.meta.url), timeout: 280_000 };
  const { stdout } = await promisify(execFile)(process.execPath, args, options);
  expect(stdout).toMatch(/^# pass 2\n# fail 0$/m);
});
