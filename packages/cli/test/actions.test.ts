import { describe, expect, test } from "vitest";
import { armed } from "./deploy-watch.ts";
import { DEPLOY, host } from "./mcp-host.ts";
import { project } from "./project.ts";

const RUNBOOK = "watches/deploy.watch.json";
const RECORD = 'echo "ran $1" >> ran';
const name = "deploy";

/** A project whose `deploy` watch has this JSON runbook. */
function declaring(actions) {
  const app = project();
  app.write("state", "v2");
  app.write(RUNBOOK, JSON.stringify({ checks: { deploy: { file: "state" } }, actions }));
  return app;
}
const run = (app, ...flags) => app.json("intervene", name, "--action", ...flags);

describe("on the command line", () => {
  test("flags declare an action, pass begin lists it, and its limit holds", async () => {
    const app = await armed(
      ...["--action", `restart=${RECORD}`, "--subjects", "restart=api, web", "--limit", "restart=1/6h"],
      ...["--action", "purge=true", "--approval", "purge", "--afterwards", "purge=The cache refills."],
      ...["--commands", "purge=redis-cli flushall,redis-cli flushdb"],
    );
    expect(JSON.parse(app.read(RUNBOOK)).actions).toEqual({
      restart: { command: RECORD, subjects: ["api", "web"], limit: 1, per: "6h" },
      purge: {
        command: "true",
        approval: true,
        afterwards: "The cache refills.",
        commands: ["redis-cli flushall", "redis-cli flushdb"],
      },
    });
    expect(await run(app, "restart", "--subject", "api")).toEqual({
      outcome: "done",
      reason: expect.any(String),
    });
    expect(
      await run(app, "restart", "--subject", "api", "--again", "--limit", "9", "--per", "1s"),
    ).not.toMatchObject({ outcome: "done" });
    expect(app.read("ran")).toBe("ran api\n");
    const { stdout } = await app.ctl("pass", "begin", name);
    expect(stdout).toMatch(
      /- restart: At most 1 run in 6h on each.*On web: You may run it.*\n- purge: It needs approval/,
    );
    expect(stdout).toMatch(
      /^If restart may run and is needed: watchctl intervene deploy .* --action restart --subject SUBJECT$/m,
    );
  });

  test.each([
    [["--approval", "rollback"], /--approval names "rollback", which no --action declares/],
    [["--action", "a=true", "--limit", "a=1"], /--limit.*such as rollback=1\/6h/],
    [["--action", "a= "], /command/],
    [
      ["--action", "a=curl -u me:hunter2-secret http://127.0.0.1/"],
      /action "a" has a credential in its command/,
    ],
  ])("arm %j is refused, and writes nothing", async (flags, error) => {
    const app = project();
    const { code, stderr } = await app.ctl("arm", name, "--probe", "true", "--force", ...flags);
    expect([code, app.files()]).toEqual([2, {}]);
    expect(stderr).toMatch(error);
    expect(stderr).not.toContain("hunter2");
  });

  test("input reaches the command as data, and its output goes to stderr", async () => {
    const app = project();
    app.write(
      "watches/deploy.watch.js",
      `import { defineWatch } from "@watch/runtime";
      import * as z from "zod";
      const say = { command: 'printf %s "$WATCH_INPUT"', input: z.object({ text: z.string() }) };
      export default defineWatch({ name: "deploy", actions: { say } });`,
    );
    const input = JSON.stringify({ text: "$(touch ran)" });
    const said = await app.ctl("intervene", name, "--action", "say", "--input", input);
    expect(said).toMatchObject({ code: 0, stdout: "done: say was done.\n", stderr: `${input}\n` });
    expect(app.files()).not.toHaveProperty("ran");
    const bad = await app.ctl("intervene", name, "--action", "say", "--input", "{v2");
    expect(bad).toMatchObject({ code: 2, stderr: expect.stringContaining("Give JSON") });
  });

  test("a name that is not declared is refused, and with none declared the command is missing", async () => {
    const unknown = await declaring({ restart: { command: "true" } }).ctl(
      "--json",
      "intervene",
      name,
      "--action",
      "fix",
    );
    expect([unknown.code, unknown.lines()]).toMatchObject([
      1,
      [{ code: "unknown-action", reason: expect.stringContaining("restart") }],
    ]);
    const missing = await declaring(undefined).ctl("intervene", name, "--action", "fix");
    expect(missing).toMatchObject({ code: 2, stderr: expect.stringContaining("give the command") });
  });

  test("an awaiting approval says who answers and how, and a no declines it", async () => {
    const app = declaring({ rollback: { command: RECORD, approval: true } });
    const { code, stdout } = await app.ctl("intervene", name, "--action", "rollback");
    const { ping } = await run(app, "rollback");
    expect(code).toBe(1);
    expect(stdout).toContain(`watchctl ping answer deploy ${ping} --option yes`);
    expect(stdout).toContain("End your pass and wait");
    await app.ctl("ping", "answer", name, ping, "--option", "no");
    expect(await run(app, "rollback")).toMatchObject({ outcome: "refused", code: "declined" });
    expect(app.files()).not.toHaveProperty("ran");
  });
});

describe("over MCP", () => {
  test("a declared action runs with no flag, and only the operator approves it", async () => {
    const app = declaring({ rollback: { command: RECORD, subjects: ["api"], approval: true } });
    const { call, wrong } = await host(app);
    const rollback = () => call("intervene", { name, action: "rollback", subject: "api" });
    expect((await call("pass_begin", { name })).actions).toEqual([
      { name: "rollback", subjects: ["api"], takesInput: false, approval: true },
    ]);
    const { code, ping: id } = await rollback();
    expect(code).toBe("awaiting-approval");
    for (const reply of [{ option: "yes" }, { text: "yes" }])
      expect(await wrong("ping_answer", { name, id, by: "operator", ...reply })).toMatch(/Only the operator/);
    expect(await rollback()).toMatchObject({ code: "awaiting-approval", ping: id });
    expect(app.files()).not.toHaveProperty("ran");

    await app.ctl("ping", "answer", name, id, "--option", "yes");
    expect(await rollback()).toMatchObject({ outcome: "done" });
    expect(app.read("ran")).toBe("ran api\n");
  });

  test("declaring an action, or replacing a runbook that has one, needs the flag", async () => {
    const app = project();
    const [plain, open] = [await host(app), await host(app, { flags: ["--allow-commands"] })];
    const actions = { rollback: { command: RECORD, approval: true } };
    expect(await plain.wrong("arm", { ...DEPLOY, actions })).toMatch(/--allow-commands/);
    expect(await open.call("arm", { ...DEPLOY, actions })).toMatchObject({ armed: true });
    const written = app.read(RUNBOOK);
    for (const change of [{}, { actions: {} }])
      expect(await plain.wrong("arm", { ...DEPLOY, ...change })).toMatch(
        /declares actions.*--allow-commands/,
      );
    expect(await plain.call("arm", { name, force: true })).toMatchObject({ armed: true });
    expect(app.read(RUNBOOK)).toBe(written);

    app.write(RUNBOOK, written.slice(0, -3));
    expect(await plain.wrong("arm", DEPLOY)).toMatch(/declares actions/);
  });
});
