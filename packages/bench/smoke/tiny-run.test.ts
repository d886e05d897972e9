import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { hasPostgres } from "../../fleet/test/servers.ts";
import { isInstalled, ROOT } from "../src/lab.ts";
import { bench } from "../test/run-bench.ts";

describe.skipIf(process.platform !== "linux")("a tiny run (needs Linux)", () => {
  let run;
  const section = (row) => run.stdout.split("\n\n").find((text) => text.startsWith(`${row}: `));
  beforeAll(() => {
    run = bench("--tiny");
  });

  test("fails no row", () => {
    expect(run.status, run.stdout + run.stderr).toBe(0);
  });

  test.each(
    "command http memory scale burst states sets logs cold guard writes gate delta pass ledger simulate".split(
      " ",
    ),
  )("%s gives figures and notices its changes", (row) => {
    expect(section(row)).toMatch(/^ {2}\S.* {2}\d[\d.,]*(×| ms| MB| {2}|$)/m);
    expect(section(row)).toMatch(/noticed [1-9]\d* changes/);
  });

  test("start counts the commits of a first start and of a restart", () => {
    expect(section("start")).toMatch(/First start: commits a watch +3\b.*Restart: commits a watch +1\b/s);
  });

  test("the fleet is measured, or Postgres is said to be absent", () => {
    expect(section("fleet")).toMatch(hasPostgres ? /noticed [1-9]\d* changes/ : /postgres is not installed/);
  });

  test.each(["core", "probe", "ping"])("bundles gives the size of %s", (name) => {
    expect(section("bundles")).toMatch(new RegExp(`@watch/${name}: minified +[\\d.]+ kB`));
  });

  test.each(["monit", "urlwatch"])("%s is measured, or said to be absent", (peer) => {
    expect(section("http")).toContain(isInstalled(peer) ? `CPU a poll: ${peer}` : `${peer} is not installed`);
  });

  test("the trace is replayed, or said to be absent", () => {
    const present = existsSync(join(ROOT, "../shared/traces/upptime-curc.csv"));
    expect(section("trace")).toMatch(
      present ? /All three, learned waits: wakes +\d+/ : /skipped: .* is absent/,
    );
  });
});
