import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { Consumer } from "./consumer.ts";

const IMPORT = /^import (.*) from (".*");$/gm;

/** Polls a command four times on the file store, and is pinged once. */
export async function expectEmbeddedWatch(app: Consumer, extension: "mjs" | "cjs") {
  rmSync(join(app.dir, ".kit"), { recursive: true, force: true });
  app.copy("embedded.mjs");
  app.write("embedded.cjs", app.read("embedded.mjs").replace(IMPORT, "const $1 = require($2);"));
  expect(await app.attempt("node", `embedded.${extension}`, extension)).toEqual({
    code: 0,
    stdout: "BUILDING\nBUILDING\nERROR\nping failed\nERROR\n",
    stderr: "",
  });
}

/** Runs one watch made by `arm`, one in TypeScript and one in CommonJS, through a change. */
export async function expectWatchctl(app: Consumer) {
  for (const folder of [".kit", "watches"]) rmSync(join(app.dir, folder), { recursive: true, force: true });
  app.copy("runbook.ts", "watches/typed.watch.ts");
  app.copy("runbook.cjs", "watches/required.watch.cjs");
  app.write("deploy.state", "BUILDING");
  expect(await app.watchctl("arm", "deploy", "--probe", "cat deploy.state")).toMatchObject({ code: 0 });
  expect(await app.watchctl("run", "--once")).toMatchObject({ code: 0, stderr: "" });

  app.write("deploy.state", "ERROR");
  const { code, stdout, stderr } = await app.watchctl("run", "--once", "--now");
  expect(code, stderr).toBe(0);
  expect(stdout).toMatch(/CHANGE deploy.*BUILDING → ERROR/);
  expect(stderr).toContain("Take over from typed?");
  expect(stderr).toContain("Take over from required?");

  const status = await app.watchctl("status", "--json");
  expect(status.stderr).toBe("");
  expect(JSON.parse(status.stdout).watches).toMatchObject(
    ["deploy", "required", "typed"].map((name) => ({ name, checks: [{ state: "ERROR" }] })),
  );
}
