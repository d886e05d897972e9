import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { project } from "./project.ts";

const codes = ({ findings }) => findings.map(({ code }) => code);

test("a clock is blocked, and the flag that is printed cures it", async () => {
  const app = project();
  const { code, stdout } = await app.ctl("preflight", "--probe", "date +%s");
  expect(code).toBe(1);
  const [, printed] = /^BLOCK volatile .* add (--.*)$/m.exec(stdout);
  const cure = execFileSync("bash", ["-c", `printf '%s\\n' ${printed}`], { encoding: "utf8" })
    .trim()
    .split("\n");
  expect(app.files()).toEqual({});
  expect(await app.json("arm", "clock", "--probe", "date +%s", ...cure)).toMatchObject({ armed: true });
});

test("a missing program in a pipe blocks arming, unless forced", async () => {
  const app = project();
  const args = ["arm", "a", "--probe", "missing-tool | sort", "--json"];
  const { code, lines } = await app.ctl(...args);
  expect([code, lines()]).toMatchObject([
    1,
    [{ armed: false, findings: [{ level: "block", code: "probe-failed" }] }],
  ]);
  expect(app.files()).toEqual({});
  expect((await app.ctl(...args, "--force")).code).toBe(0);
  expect((await app.ctl("preflight", "a")).code).toBe(1);
});

test("arm shows the state, and finds a duplicate without running anyone's code", async () => {
  const app = project();
  app.write("watches/twin.watch.json", '{ "rules": "loud.js", "checks": { "a": { "command": "echo A" } } }');
  for (const file of ["loud.js", "watches/loud.watch.js"]) app.write(file, 'console.error("ran");');
  const { code, stdout, stderr } = await app.ctl("arm", "a", "--probe", "echo A");
  expect([code, stderr]).toEqual([0, ""]);
  expect(stdout).toMatch(/^a is now: A\nWARN duplicate-probe .*"twin".*\nArmed a/);
});

test("arm and status name a cron's zone, and warn of the AWS form even when forced", async () => {
  const app = project();
  const flags = ["--probe", "echo A", "--every", "0 9 * * ? *"];
  expect(codes(await app.json("preflight", ...flags))).toEqual(["cron-aws-form"]);
  const armed = await app.json("arm", "a", ...flags, "--zone", "Europe/Paris", "--force");
  const crons = [{ cron: "0 9 * * ? *", zone: "Europe/Paris" }];
  expect(armed).toMatchObject({ armed: true, crons, findings: [{ code: "cron-aws-form" }] });
  expect((await app.json("status")).watches).toMatchObject([{ crons }]);
  for (const args of [["arm", "a", "--force"], ["status"]]) {
    const { stdout } = await app.ctl(...args);
    expect(stdout).toContain('polls: at "0 9 * * ? *" in Europe/Paris');
    expect(stdout).toContain('Write "0 9 * * *".');
  }
});

test("--cron checks the scheduler with no probe", async () => {
  const app = project({ CLAUDE_CODE_DISABLE_CRON: "", CLAUDE_CONFIG_DIR: "absent" });
  const found = await app.json(
    "preflight",
    "--cron",
    "--every",
    "7m",
    "--tasks",
    "50",
    "--prompt",
    "/compact",
  );
  expect(codes(found)).toEqual(["cron-uneven", "cron-task-cap", "skill-as-text", "cron-expires"]);
});

test("a brief replaces and removes only its own file", async () => {
  const app = project();
  await app.ctl("arm", "a", "--probe", "true", "--force");
  await app.ctl("brief", "a");
  expect(app.read(".claude/loop.md")).toContain("watchctl pass begin a");
  expect(await app.json("brief", "a", "--remove")).toMatchObject({ removed: true });
  app.write(".claude/loop.md", "Mine.");
  for (const flags of [[], ["--remove"]]) expect((await app.ctl("brief", "a", ...flags)).code).toBe(1);
  expect(app.read(".claude/loop.md")).toBe("Mine.");
});

test("choose gives one mechanism, or the table", async () => {
  const app = project();
  expect(await app.json("choose", "finish")).toMatchObject({ mechanism: "until" });
  expect((await app.ctl("choose")).stdout).toMatch(/^line +stream/m);
});
