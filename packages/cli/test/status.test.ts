import { expect, test } from "vitest";
import { armed } from "./deploy-watch.ts";
import { project } from "./project.ts";

test("status shows what is held, changes no byte and loads no runbook", async () => {
  const app = await armed("--budget", "1");
  for (const state of ["A", "B", "C"]) {
    app.write("state", state);
    await app.ctl("run", "--once", "--now");
  }
  app.write("watches/other.watch.mjs", `import fs from "node:fs"; fs.writeFileSync("loaded", "");`);
  const before = app.files();
  const { code, stdout } = await app.ctl("status");
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /deploy +alive.*budget: 0 of 1 wake left, quiet until.*held until \S+: deploy is C/s,
  );
  expect(app.files()).toEqual(before);
});

test("a dead watch exits 1, and an unreadable one hides no other", async () => {
  const app = await armed();
  const file = ".kit/watch/deploy/bookkeeping.json";
  app.write(file, JSON.stringify({ ...JSON.parse(app.read(file)), armedAt: Date.now() - 600_000 }));
  expect((await app.ctl("status")).code).toBe(1);
  app.write(".kit/watch/a/bookkeeping.json", '{"format":99}');
  expect((await app.ctl("status")).stdout).toMatch(/a +DAMAGED.*deploy +DEAD.*format 99/s);
});

test.each([
  ["SIGTERM", "stopped at"],
  ["SIGKILL", "killed"],
])("a watch is dead, with the reason, once run has ended by %s", async (signal, reason) => {
  const app = await armed("--every", "1h");
  const running = app.start("run");
  await app.sees("BUILDING");
  expect((await app.ctl("status")).code).toBe(0);
  await running.end(signal);
  const before = app.files();
  const { code, stdout } = await app.ctl("status");
  expect([code, stdout]).toEqual([1, expect.stringMatching(`deploy +DEAD[^]*Its process was ${reason}`)]);
  expect(app.files()).toEqual(before);
});

test("a report describes a change as its wake did", async () => {
  const app = await armed();
  for (const status of ["up", "down"]) {
    app.write("state", JSON.stringify({ parts: [{ name: "api", status }] }));
    await app.ctl("run", "--once", "--now");
  }
  expect((await app.ctl("report", "deploy")).stdout).toContain("parts[api].status: up → down");
});

test("a report folds repeats, keeps to its window and skips torn lines", async () => {
  const app = await armed();
  const repeat = (state, hoursAgo) =>
    JSON.stringify({
      event: "repeat",
      check: "deploy",
      state,
      at: new Date(Date.now() - hoursAgo * 3_600_000),
    });
  const lines = [repeat("A", 30), repeat("A", 3), '{"event":"rep', "null", repeat("B", 2), repeat("A", 1)];
  app.write(".kit/watch/deploy/journal.jsonl", lines.join("\n"));
  expect((await app.json("report", "deploy")).repeats).toMatchObject([
    { state: "A", times: 2 },
    { state: "B", times: 1 },
  ]);
  expect((await app.ctl("report", "deploy", "--since", "2d")).stdout).toContain("deploy: A (3 times");
});

test("a JSON runbook prints as a page, and lint knows its conditions", async () => {
  const app = project();
  const runbook = {
    description: "Keeps the deploy moving.",
    checks: { deploy: { command: "echo READY" } },
    meanings: { deploy: "READY is healthy." },
    conditions: { migrating: { command: "false" } },
    standing: [{ class: "prohibition", key: "no-rollback", text: "Do not roll back.", while: "migratng" }],
    pace: "20m",
    retireAfter: "never",
  };
  app.write("watches/deploy.watch.json", JSON.stringify(runbook));
  expect((await app.ctl("page", "deploy")).stdout).toMatch(
    /moving.*READY is healthy.*no-rollback.*every 20m/s,
  );
  await app.ctl("run", "--once");
  expect(await app.ctl("ledger", "lint", "deploy")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("migratng"),
  });
});
