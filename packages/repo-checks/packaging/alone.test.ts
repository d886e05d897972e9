import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { blocksOf } from "../test/docs.ts";
import { consumer } from "./consumer.ts";
import { ENTRY_POINTS } from "./repository.ts";

const { tarballs } = inject("packed");
const UNWANTED =
  /node_modules\/(pg|bullmq|ioredis|commander|fs-native-extensions|ai|grammy|ws|@(slack|openai|anthropic-ai|modelcontextprotocol)\/.*)$/;

test.each([
  ["core", "# Ledger: deploy"],
  ["probe", "ERROR"],
  ["ping", "Roll back?"],
])(
  "@watch/%s works with no runtime, framework, chat SDK, database driver or native module",
  async (name, printed) => {
    const app = consumer();
    const wanted = [...new Set(["core", name])];
    await app.run("npm", "install", ...wanted.map((name) => tarballs[name]));

    expect(readdirSync(join(app.dir, "node_modules/@watch"))).toEqual(wanted);
    const files = readdirSync(join(app.dir, "node_modules"), { recursive: true });
    // The CEL library has a small script of its own.
    expect(files.filter((file) => /\.node$|binding\.gyp$|^\.bin\/(?!cel-evaluate$)/.test(file))).toEqual([]);
    const { packages } = JSON.parse(app.read("package-lock.json"));
    expect(
      Object.keys(packages).filter((path) => UNWANTED.test(path) || packages[path].hasInstallScript),
    ).toEqual([]);

    const [example] = blocksOf({ readme: app.read(`node_modules/@watch/${name}/README.md`) }, "ts");
    const entries = ENTRY_POINTS.filter((entry) => entry.split("/")[1] === name);
    app.write("example.mjs", entries.map((entry) => `import "${entry}";\n`).join("") + example.code);
    expect(await app.run("node", "example.mjs")).toContain(printed);
  },
);
