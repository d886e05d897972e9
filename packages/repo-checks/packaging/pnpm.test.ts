import { readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, inject, test } from "vitest";
import { type Consumer, consumer } from "./consumer.ts";
import { expectEmbeddedWatch, expectWatchctl } from "./real-watch.ts";
import { PACKAGES, PNPM } from "./repository.ts";
import { TYPE_CHECKER, typeCheck } from "./type-check.ts";

const { tarballs } = inject("packed");

/** With nothing hoisted, a package reaches only what it declares. */
async function install(names: string[], ...more: string[]) {
  const app = consumer();
  app.write("pnpm-workspace.yaml", "hoist: false\nstrictPeerDependencies: true\n");
  await app.run(...PNPM, "add", ...names.map((name) => tarballs[name]), ...more);
  return app;
}

const installedIn = (app: Consumer) => readdirSync(join(app.dir, "node_modules/.pnpm")).join("\n");

describe("every package's tarball", () => {
  let app: Consumer;
  beforeAll(async () => {
    app = await install(PACKAGES, ...TYPE_CHECKER);
  });

  test("has types for a strict consumer", async () => {
    expect(await typeCheck(app, "node16")).toEqual({ code: 0, stdout: "", stderr: "" });
  });

  test.each(["mjs", "cjs"])("runs a watch from a .%s file", (extension) =>
    expectEmbeddedWatch(app, extension),
  );

  test("gives a watchctl that finds @watch/fleet", async () => {
    const { stderr } = await app.watchctl("status", "--store", "postgres:UNSET_DATABASE_URL");
    expect(stderr).toContain("UNSET_DATABASE_URL is not set");
  });
});

describe("@watch/cli without @watch/fleet", () => {
  let app: Consumer;
  beforeAll(async () => {
    app = await install(PACKAGES.filter((name) => !["agent", "fleet", "testing"].includes(name)));
  });

  test("has no database driver or queue", () => {
    expect(installedIn(app)).toMatch(/^commander@/m);
    expect(installedIn(app)).not.toMatch(/^(@watch\+fleet|pg|bullmq|ioredis)@/m);
  });

  test("runs watches", () => expectWatchctl(app));

  test.each(["status", "run"])("says what to install when %s is given a database", async (command) => {
    const { stderr } = await app.watchctl(command, "--store", "postgres:UNSET_DATABASE_URL");
    expect(stderr).toContain("A database needs @watch/fleet");
  });
});
