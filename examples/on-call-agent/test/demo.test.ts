import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";

test("the demo waits out the backup, restarts, asks, rolls back, and keeps a trap", async () => {
  const options = {
    cwd: new URL("..", import.meta.url),
    env: { ...process.env, MODEL: "" },
    timeout: 280_000,
  };
  const { stdout, stderr } = await promisify(execFile)("npm", ["start", "--silent"], options);
  const story = [...stdout.matchAll(/^ {2}([a-z]+) /gm)].map(([, label]) => label).join(" ");
  expect(story).toBe("wake wake refused wake done wake refused ping wake done wake");
  expect(stdout).toMatch(/^The model is the AI SDK's mock/);
  expect(stdout).toMatch(/metered at \$0\.0*[1-9].*# Ledger: api.*A restart does not mend.*api is v41 ok/s);
  expect(stderr).toBe("");
});
