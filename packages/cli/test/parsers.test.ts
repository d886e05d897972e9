import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const PARSERS = /node_modules\/(?:parse5|htmlparser2|css-select)\//;

/** Node's own account of the modules that a program loads. */
function loadedBy(...args: string[]): string {
  const { status, stderr } = spawnSync(process.execPath, args, {
    cwd: fileURLToPath(new URL("..", import.meta.url)),
    env: { ...process.env, NODE_DEBUG: "esm,module" },
    encoding: "utf8",
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  expect(status).toBe(0);
  return stderr;
}

test("a watch that reads no page or feed loads no parser", () => {
  const plain = ["--file", "package.json", "--select", "json.name", "--mask", "relative-ages"];
  expect(PARSERS.test(loadedBy("bin/watchctl.cjs", "preflight", "plain", ...plain))).toBe(false);
  expect(PARSERS.test(loadedBy("-e", 'require("@watch/probe/formats")'))).toBe(true);
});
