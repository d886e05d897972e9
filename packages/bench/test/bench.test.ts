import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { prove } from "../src/contender.ts";
import { isInstalled, ROOT } from "../src/lab.ts";

const bench = (...flags) =>
  spawnSync(join(ROOT, "node_modules/.bin/jiti"), ["packages/bench/src/bench.ts", ...flags], {
    cwd: ROOT,
    encoding: "utf8",
    timeout: 240_000,
  });

describe.skipIf(process.platform !== "linux")("a tiny run (needs Linux)", () => {
  let run;
  const section = (row) => run.stdout.split("\n\n").find((text) => text.startsWith(`${row}: `));
  beforeAll(() => {
    run = bench("--tiny");
  }, 250_000);

  test("fails no row", () => {
    expect(run.status, run.stdout + run.stderr).toBe(0);
  });

  test.each("command http memory scale cold writes gate delta pass ledger simulate".split(" "))(
    "%s gives figures and notices its changes",
    (row) => {
      expect(section(row)).toMatch(/^ {2}\S.* {2}\d[\d.,]*(×| ms| MB| {2}|$)/m);
      expect(section(row)).toMatch(/noticed [1-9]\d* changes/);
    },
  );

  test.each(["core", "probe", "ping"])("bundles gives the size of %s", (name) => {
    expect(section("bundles")).toMatch(new RegExp(`@watch/${name}: minified +[\\d.]+ kB`));
  });

  test.each(["monit", "urlwatch"])("%s is measured, or said to be absent", (peer) => {
    expect(section("http")).toContain(isInstalled(peer) ? `CPU a poll: ${peer}` : `${peer} is not installed`);
  });

  test("the trace is replayed, or said to be absent", () => {
    const present = existsSync(join(ROOT, "../shared/traces/upptime-curc.csv"));
    expect(section("trace")).toMatch(present ? /Wakes on the trace +\d+/ : /skipped: .* is absent/);
  });
});

test("an unknown row is refused, with the names to choose from", () => {
  const { status, stderr } = bench("--only", "htp");
  expect(status).toBe(2);
  expect(stderr).toMatch(/no row "htp".*command, http/);
});

test("a contender that misses a planted change fails its row", async () => {
  const blind = { name: "blind", programs: [{ until: async () => {} }], plant: () => 3, seen: () => 0 };
  await expect(prove(blind)).rejects.toThrow("blind reported 0 changes, and 3 were planted.");
});
