import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { blocksOf } from "../test/docs.ts";
import { consumer } from "./consumer.ts";

test("@watch/core alone works, with no native module, database driver or CLI", async () => {
  const app = consumer();
  await app.run("npm", "install", inject("packed").tarballs.core);

  const files = readdirSync(join(app.dir, "node_modules"), { recursive: true });
  expect(files).toContain("@watch/core/package.json");
  expect(files.filter((file) => /\.node$|binding\.gyp$|^\.bin\//.test(file))).toEqual([]);
  const { packages } = JSON.parse(app.read("package-lock.json"));
  const unwanted = /\/(pg|bullmq|ioredis|commander|fs-native-extensions|@watch\/(?!core$).*)$/;
  expect(
    Object.keys(packages).filter((path) => unwanted.test(path) || packages[path].hasInstallScript),
  ).toEqual([]);

  const [example] = blocksOf({ readme: app.read("node_modules/@watch/core/README.md") }, "ts");
  app.write("example.mjs", example.code);
  expect(await app.run("node", "example.mjs")).toContain("# Ledger: deploy");
});
