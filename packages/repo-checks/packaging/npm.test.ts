import { beforeAll, describe, expect, inject, test } from "vitest";
import { type Consumer, consumer } from "./consumer.ts";
import { expectInit } from "./init.ts";
import { expectEmbeddedWatch, expectWatchctl } from "./real-watch.ts";
import { manifest } from "./repository.ts";
import { expectSkillToBind, expectSkillTypes, installSkill } from "./skill.ts";
import { exportsOf, RESOLUTIONS, TYPE_CHECKER, typeCheck } from "./type-check.ts";

const { gitUrl, tarballs } = inject("packed");

describe.concurrent.each([
  ["the git URL", gitUrl],
  ["the root's tarball", tarballs.root],
])("one npm install of %s", (_, source) => {
  let app: Consumer;
  beforeAll(async () => {
    app = consumer();
    await app.run("npm", "install", source, ...TYPE_CHECKER);
  });

  test.sequential("gives the same exports to import and require", async () => {
    const imported = await exportsOf(app, "import");
    expect(imported["@watch/runtime"]).toContain("defineWatch");
    expect(await exportsOf(app, "require")).toEqual(imported);
  });

  test.sequential.each(Object.keys(RESOLUTIONS))(
    "has types for a strict consumer under %s",
    async (resolution) => {
      expect(await typeCheck(app, resolution)).toEqual({ code: 0, stdout: "", stderr: "" });
    },
  );

  test.sequential.each(["mjs", "cjs"])("runs a watch from a .%s file", (extension) =>
    expectEmbeddedWatch(app, extension),
  );

  test.sequential("gives a watchctl that runs watches", async () => {
    expect((await app.watchctl("--version")).stdout).toContain(manifest.version);
    await expectWatchctl(app);
  });

  test.sequential("is repeated by npm ci", async () => {
    await app.run("npm", "ci");
    await expectWatchctl(app);
  });

  test.sequential.each(["commonjs", "module"])(
    "gives an init whose runbook is typed and whose test passes, in a %s project",
    (type) => expectInit(app, type),
  );

  // Once is enough, and an install beside the git URL could build the SDK again.
  if (source === tarballs.root)
    test.sequential("takes a packed skill, which JSON and TypeScript runbooks extend", async () => {
      await installSkill(app);
      await expectSkillToBind(app);
      await expectSkillTypes(app);
    });
});
