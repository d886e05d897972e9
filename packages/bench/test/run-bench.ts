import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { ROOT } from "../src/lab.ts";

export const bench = (...flags) =>
  spawnSync(join(ROOT, "node_modules/.bin/jiti"), ["packages/bench/src/bench.ts", ...flags], {
    cwd: ROOT,
    encoding: "utf8",
    // A test's own limit cannot interrupt a call that blocks.
    timeout: 600_000,
  });
