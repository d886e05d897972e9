import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";

test("the demo goes from a thumb down, through a red and a promotion, to green", async () => {
  const options = { cwd: new URL("..", import.meta.url), timeout: 280_000 };
  const { stdout, stderr } = await promisify(execFile)("npm", ["start", "--silent"], options);
  const story = [...stdout.matchAll(/^ {2}([a-z]+) /gm)].map(([, label]) => label).join(" ");
  expect(story).toMatch(
    /^reply reply thumb red grade grade red draft promoted (reply ){4}(grade ){4}green green$/,
  );
  expect(stdout).toMatch(/trust: 0.5000.*2 red.*trust: 0.8333.*0 red/s);
  expect(stderr).toBe("");
});
