import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { defineWatch, startWatch } from "@watch/runtime";
import { fileStore } from "@watch/runtime/node";
import { virtualClock } from "@watch/testing";
import { expect, test } from "vitest";
import { createProgram } from "../src/main.ts";
import { armed } from "./deploy-watch.ts";
import { eventually, project, WATCHCTL } from "./project.ts";

const PROBE = "probe url file log timeout select mask";
const BOUNDS = "budget backoff settle confirm dry-stop";
const RUNBOOK = `${PROBE} ${BOUNDS} check condition every zone heartbeat stop-when tick-cmd sink rules force`;

/** Scripts depend on these, so a name may be added here but never changed. */
const FLAGS = {
  arm: RUNBOOK,
  preflight: `${RUNBOOK} cron`,
  run: "once ack",
  replay: `${BOUNDS} time state by every`,
  status: "html",
  report: "since",
  disarm: "all",
  watch: `${PROBE} anomaly ticks stop every zone stale-after`,
  until: `${PROBE} holds deadline max-polls every zone`,
  "ledger add":
    "key text class member need narrative kind rederive evidence while forbids cites source by about field",
  "ledger show": "max-bytes",
  "ledger retire": "by",
  "ledger prompt": "",
  "ledger lint": "",
  "ledger prune": "",
  "ledger distil": "",
  "pass begin": "",
  "pass end": "board quiet follow-up",
  intervene: "action subject limit per afterwards removes",
  "ping send": "key report ask subject value source",
  "ping answer": "",
  "ping resolve": "",
  "ping ack": "",
  "ping mute": "",
  "ping list": "",
  measure: "evidence now",
  mcp: "",
  "fleet worker": "",
};

test.each(Object.entries(FLAGS))("`%s` keeps its flags", async (path, flags) => {
  let command = await createProgram();
  for (const word of path.split(" ")) command = command.commands.find((known) => known.name() === word);
  const promised = `dir json store ${flags}`
    .trim()
    .split(" ")
    .map((flag) => `--${flag}`);
  expect(command.options.map(({ long }) => long)).toEqual(expect.arrayContaining(promised));
});

test("the journal keeps its events and their fields", async () => {
  const app = await armed("--every", "1h", "--budget", "2");
  for (const state of ["A", "B\r\nC\r\n", "A", "D", "E"]) {
    app.write("state", state);
    await app.ctl("run", "--once", "--now");
  }
  const time = expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/);
  const quiet = { wake: false, watch: "deploy", at: time };
  const change = { ...quiet, event: "change", wake: true, id: expect.any(String), attempt: 1 };
  const journal = app
    .read(".kit/watch/deploy/journal.jsonl")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(journal.filter(({ event }) => event !== "armed" && event !== "pass")).toMatchObject([
    { ...quiet, event: "baseline" },
    { ...change, changes: [{ check: "deploy", from: "A", to: "B\nC", added: ["B", "C"], removed: ["A"] }] },
    { ...quiet, event: "repeat", seen: 2, until: time },
    { ...change, quietUntil: time },
    { ...quiet, event: "held", until: time },
  ]);
});

test.each([
  ["done", ["--stop-when", "true"], /stop/],
  ["ended", ["--dry-stop", "1"], /unchanged|dry/],
])("a runbook named by its file ends as %s, with the reason", async (event, flags, reason) => {
  const app = await armed(...flags);
  expect(await app.json("run", "watches/deploy.watch.json")).toMatchObject({
    event,
    wake: true,
    id: expect.any(String),
    attempt: 1,
    reason: expect.stringMatching(reason),
  });
});

test("with no --dir the project is the git top level, and disarming keeps its ledger and archive", async () => {
  const app = await armed();
  app.write(".git/HEAD", "");
  app.write("src/deep/file", "");
  app.write(".kit/watch/deploy/archive/2026-01-01.md", "history");
  await app.ctl("run", "--once");
  const ledger = app.read(".kit/watch/deploy/ledger.md");
  const disarm = spawnSync(process.execPath, [WATCHCTL, "disarm", "deploy", "--json"], {
    cwd: join(app.dir, "src/deep"),
  });
  expect(JSON.parse(disarm.stdout)).toEqual({ disarmed: ["deploy"] });
  expect(app.files()).toMatchObject({
    ".kit/watch/deploy/ledger.md": ledger,
    ".kit/watch/deploy/archive/2026-01-01.md": "history",
  });
});

test("status says overdue and exits 1 when the process polls on, but act has hung for three heartbeats", async () => {
  const app = project();
  const clock = virtualClock(Date.now() - 3 * 3_600_000);
  const checks = { svc: () => "UP" };
  let acting;
  const began = new Promise((resolve) => (acting = resolve));
  const runbook = defineWatch({
    name: "svc",
    every: "30m",
    timeout: "1d",
    checks,
    act: () => new Promise(acting),
  });
  const watch = (await startWatch(runbook, { store: fileStore(app.dir), clock }))._unsafeUnwrap();
  await Promise.all([began, clock.advance(0)]);
  await clock.advance("3h");
  await eventually(async () => {
    const { code, lines } = await app.ctl("status", "--json");
    expect([code, lines()]).toMatchObject([
      1,
      [{ watches: [{ name: "svc", health: "overdue", wakes: 1, polls: expect.any(Number) }] }],
    ]);
  });
  await Promise.all([watch.stop(), clock.advance(0)]);
});
