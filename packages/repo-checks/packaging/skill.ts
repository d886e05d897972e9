import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, inject } from "vitest";
import type { Consumer } from "./consumer.ts";
import { RESOLUTIONS, STRICT } from "./type-check.ts";

/** Packs the example skill, and installs it in a project that has the SDK. */
export async function installSkill(app: Consumer) {
  const tarball = await app.run(
    "npm",
    "pack",
    "--silent",
    join(inject("packed").built, "examples/release-freeze"),
  );
  await app.run("npm", "install", "--ignore-scripts", `./${tarball.trim()}`);
  expect(app.read("node_modules/example-release-freeze/SKILL.md")).toContain("name: release-freeze");
}

/** A JSON runbook and a TypeScript one each ask before a deploy, and obey the skill's class and ping guard. */
export async function expectSkillToBind(app: Consumer) {
  for (const folder of [".kit", "watches"]) rmSync(join(app.dir, folder), { recursive: true, force: true });
  app.write("release.json", JSON.stringify({ candidate: "v2", live: "v1" }));
  app.write("watches/plain.watch.json", JSON.stringify({ extends: ["example-release-freeze"] }));
  app.copy("extends-skill.ts", "watches/typed.watch.ts");
  const ran = await app.watchctl("run", "--once");
  expect(ran.code, ran.stderr).toBe(0);
  for (const name of ["plain", "typed"]) {
    expect(app.read(`.kit/watch/${name}/ledger.md`)).toContain("Never force-push.");
    expect(app.read(`.kit/watch/${name}/journal.jsonl`)).toContain("awaiting-approval");
  }
  expect(app.read(".kit/watch/typed/journal.jsonl")).toContain('"by":"rehearsal"');

  const ping = [
    "--key",
    "k",
    "--report",
    "Ask bot@example.com.",
    "--subject",
    "s",
    "--value",
    "v",
    "--source",
    "me",
  ];
  const refused = await app.watchctl("ping", "send", "plain", ...ping, "--json");
  expect(JSON.parse(refused.stdout)).toMatchObject({ sent: false, reason: "guard" });
  expect(refused.stderr).toContain("The guard noEmail refuses it");
}

/** The runbook compiles, and its copies with a misspelt class or action do not. */
export async function expectSkillTypes(app: Consumer) {
  app.copy("extends-skill.ts", "skill/right.mts");
  const right = app.read("skill/right.mts");
  app.write("skill/class.mts", right.replace('"freeze"', '"freese"'));
  app.write("skill/action.mts", right.replace('"deploy"', '"deplyo"'));
  const compilerOptions = { ...STRICT, ...RESOLUTIONS.node16.options, skipLibCheck: true };
  app.write("skill/tsconfig.json", JSON.stringify({ compilerOptions }));
  const { stdout } = await app.attempt("node_modules/.bin/tsc", "--project", "skill");
  expect([...new Set(stdout.match(/^\S+(?=\(\d+,\d+\): error)/gm))], stdout).toEqual([
    "skill/action.mts",
    "skill/class.mts",
  ]);
  expect(stdout).toMatch(/deplyo.*freese/s);
}
