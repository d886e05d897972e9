import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, project } from "./project.ts";

const arm = (app, ...flags) =>
  app.ctl("arm", "deploy", "--probe", "cat state", "--every", "0.05", "--force", ...flags);
const baselineTaken = (app) =>
  eventually(() => expect(app.read(".kit/watch/deploy/ledger.md")).toContain("board:deploy"));

test("each change wakes once, including one made while the watch was stopped", async () => {
  const app = project();
  app.write("state", "BUILDING\n");
  await arm(app);
  const first = app.start("run");
  await baselineTaken(app);
  app.write("state", "ERROR\n");
  await eventually(() => expect(first.stdout).toMatch(/^CHANGE deploy: BUILDING → ERROR .*\n$/));
  expect(await first.end()).toBe(0);

  app.write("state", "READY\n");
  const second = app.start("run", "deploy", "--json");
  await eventually(() => expect(second.lines()).toHaveLength(1));
  await app.ctl("disarm", "deploy");
  expect(await second.exited).toBe(0);
  expect(second.lines()).toMatchObject([
    {
      event: "change",
      wake: true,
      watch: "deploy",
      attempt: 1,
      changes: [{ from: "ERROR", to: "READY", added: ["READY"] }],
    },
    { event: "gone", wake: true },
  ]);
  expect(await app.json("status")).toMatchObject({
    watches: [{ name: "deploy", health: "disarmed", wakes: 2 }],
  });
  expect((await app.ctl("run", "deploy")).code).toBe(1);
});

test("stop-when ends the run with a done line", async () => {
  const app = project();
  app.write("state", "A");
  await arm(app, "--stop-when", "test -e finished");
  const run = app.start("run", "--json");
  await baselineTaken(app);
  app.write("finished", "");
  expect(await run.exited).toBe(0);
  expect(run.lines()).toMatchObject([{ event: "done" }]);
});

test("its files are private, and ignored by git", async () => {
  const app = project();
  await arm(app, "--dry-stop", "1");
  await app.ctl("run");
  expect(app.read(".kit/watch/.gitignore")).toBe("*\n");
  const open = Object.keys(app.files()).filter((file) => statSync(join(app.dir, file)).mode & 0o077);
  expect(open).toEqual([]);
});

test.each([
  [
    "ts",
    'import { defineWatch } from "@watch/runtime";\nconst n: number = 1;\nexport default defineWatch({ name: "a", every: "20ms", bounds: { dryStop: n }, checks: { a: () => 1 } });',
  ],
  [
    "js",
    'import { defineWatch } from "@watch/runtime";\nexport default defineWatch({ name: "a", every: "20ms", bounds: { dryStop: 1 }, checks: { a: () => 1 } });',
  ],
  [
    "json",
    '\ufeff{\r\n// typed by hand\r\n"every": "20ms", "bounds": { "dryStop": 1 }, "checks": { "a": { "command": "true" } },\r\n}',
  ],
])("a .%s runbook runs", async (ending, source) => {
  const app = project();
  app.write(`watches/a.watch.${ending}`, source);
  expect(await app.json("run")).toMatchObject({ event: "ended", watch: "a" });
});

test.each([
  [["arm", "a", "--probe", "true", "--every", "5 parsecs"], /--every.*unknown unit "parsecs"/],
  [["arm", "a", "--probe", "true", "--every", "0"], /every: must be longer than zero/],
  [["arm", "../a", "--probe", "true"], /not a watch's name/],
  [["arm", "a", "--probe", "true", "--budget", "-1"], /--budget.*whole number/],
  [["arm", "a", "--prob", "true"], /Did you mean --probe/],
  [["arm", "a"], /say what to watch/],
  [["arm", "a", "--url", "nowhere"], /url/i],
  [["run", "a"], /no watch named "a"/],
  [["status", "a"], /no watch named "a"/],
  [["disarm"], /name or --all/],
  [["replay", "absent.csv"], /absent\.csv/],
])("%j exits 2 with the fix, and writes nothing", async (args, message) => {
  const app = project();
  const { code, stdout, stderr } = await app.ctl(...args);
  expect({ code, stdout, files: app.files() }).toEqual({ code: 2, stdout: "", files: {} });
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test("a broken runbook is named with its line, and does not stop the others", async () => {
  const app = project();
  app.write("watches/bad.watch.json", '{\n  "every": 2m\n}');
  await arm(app, "--dry-stop", "1");
  const { code, stdout, stderr } = await app.ctl("run");
  expect(stderr).toMatch(/bad\.watch\.json: .*line 2/);
  expect(stdout).toMatch(/^ENDED deploy/);
  expect(code).toBe(2);
});

test("replay prints the journal, then a summary", async () => {
  const app = project();
  app.write(
    "trace.jsonl",
    '{"at":"2026-08-09T18:04:00Z","state":"A"}\n{"at":"2026-08-09T18:12:00Z","state":"B"}\n',
  );
  expect((await app.ctl("replay", "trace.jsonl", "--json")).lines()).toMatchObject([
    { event: "baseline", wake: false },
    { event: "change", wake: true, at: "2026-08-09T18:12:00Z" },
    { event: "summary", polls: 2, wakes: 1 },
  ]);
});
