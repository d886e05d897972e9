import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProgram } from "../src/main.ts";
import { project } from "./project.ts";

const shell = (cwd, line) => spawnSync("bash", ["-c", line], { cwd, encoding: "utf8" });

test("the runbook arms as written, and mends its stand-in service unless that is forbidden", async () => {
  const app = project();
  expect(await app.ctl("init", "api")).toMatchObject({ code: 0, stderr: "" });
  expect(await app.json("arm", "api")).toMatchObject({ armed: true, findings: [] });
  await app.ctl("run", "--once");

  app.write("api.down", "");
  app.write("api.maintenance", "");
  const { stdout, stderr } = await app.ctl("run", "--once", "--now");
  expect(stdout).toContain("up → down");
  expect(stderr).toContain("service is unhealthy");
  expect(existsSync(join(app.dir, "api.down"))).toBe(true);

  shell(app.dir, "rm api.maintenance");
  await app.ctl("run", "--once", "--now");
  expect(existsSync(join(app.dir, "api.down"))).toBe(false);
});

test("the command that it gives runs the test, which passes until the runbook loses a rule", async () => {
  const app = project();
  mkdirSync(join(app.dir, "it's here"));
  const written = await app.json("init", "a.watch", "--dir", "it's here");
  expect(written).toMatchObject({
    name: "a.watch",
    runbook: "watches/a.watch.watch.ts",
    test: "watches/a.watch.test.mjs",
  });
  expect(shell(app.dir, written.testCommand)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("pass 2"),
  });
  expect((await app.json("status", "--dir", "it's here")).watches).toMatchObject([{ name: "a.watch" }]);

  const file = join("it's here", written.runbook);
  app.write(file, app.read(file).replace("limit: 2", "limit: 3").replace('forbids: ["restart"],', ""));
  expect(shell(app.dir, written.testCommand).stdout).toContain("fail 2");
});

test.each(["api.watch.ts", "api.watch.json", "api.watch.cjs", "api.test.mjs"])(
  "it writes nothing when watches/%s is there",
  async (file) => {
    const app = project();
    app.write(`watches/${file}`, "mine");
    const { code, stderr } = await app.ctl("init", "api");
    expect(code).toBe(1);
    expect(stderr).toContain(`watches/${file}`);
    expect(stderr).toContain("choose another name");
    expect(app.files()).toEqual({ [`watches/${file}`]: "mine" });
  },
);

test("it does not write through a link that leads nowhere", async () => {
  const app = project();
  mkdirSync(join(app.dir, "watches"));
  symlinkSync("../elsewhere", join(app.dir, "watches/api.test.mjs"));
  expect(await app.ctl("init", "api")).toMatchObject({ code: 1 });
  expect(app.files()).toEqual({});
});

test("it does not hide an instance of a template", async () => {
  const app = project();
  app.write(
    "watches/repo.watch.ts",
    `import { defineTemplate } from "@watch/runtime";
     import * as z from "zod";
     export default defineTemplate({ name: "repo", params: z.object({}), watch: () => ({}) });`,
  );
  expect((await app.ctl("init", "repo.acme")).stderr).toContain("an instance of the template repo");
  expect(Object.keys(app.files())).toEqual(["watches/repo.watch.ts"]);
});

test.each(["../api", "API", "a b", ""])("it refuses the name %j", async (name) => {
  const app = project();
  expect(await app.ctl("init", name)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("is not a watch's name"),
  });
  expect(app.files()).toEqual({});
});

test("it says so when watches is not a folder", async () => {
  const app = project();
  app.write("watches", "mine");
  expect(await app.ctl("init", "api")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("a folder that you can write to"),
  });
  expect(app.files()).toEqual({ watches: "mine" });
});

test("--help lists every command under a task, the everyday ones first", async () => {
  const { stdout } = await project().ctl("--help");
  expect(stdout).toMatch(/\n\nEveryday:\n {2}init .*\n {2}arm .*\n {2}run /);
  expect(stdout.match(/^\S.*:$/gm).slice(0, 2)).toEqual(["Options:", "Everyday:"]);
  expect(stdout).not.toContain("Commands:");
  for (const command of (await createProgram()).commands) expect(stdout).toContain(`\n  ${command.name()} `);
});
