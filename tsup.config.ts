import { defineConfig, type Options } from "tsup";
import { pluginBundle } from "./packages/plugin/bundle.ts";
import { pureConstants } from "./packages/repo-checks/build/pure-constants.ts";
import { readerBundle } from "./packages/repo-checks/build/reader.ts";
import base from "./tsconfig.base.json" with { type: "json" };

/** The path map in tsconfig.base.json is the one list of entry points. */
const sources = Object.values(base.compilerOptions.paths).flat();
const folders = new Set(sources.map((source) => source.replace(/\/src\/.*/, "")));

const PROGRAM = "packages/cli/src/watchctl.ts";

/** What a runbook may import under the plugin, in a project that has installed nothing. */
const provided = Object.entries(base.compilerOptions.paths)
  .filter(([name]) => !/\/(internal|testing|fleet)\b/.test(name))
  .flatMap(([name, files]) => files.map((file) => [name, file]));

/** Each command is a chunk of its own, loaded only when it runs. */
const watchctl: Options = {
  entry: [PROGRAM],
  outDir: "packages/cli/bin/full",
  format: "esm",
  target: "node20",
  splitting: true,
  removeNodeProtocol: false,
};

export default defineConfig((flags) => {
  const libraries = [...folders].map(
    (folder): Options => ({
      entry: sources.filter((source) => source.startsWith(`${folder}/`)),
      outDir: `${folder}/dist`,
      format: ["esm", "cjs"],
      target: "node20",
      dts: flags.dts ?? true,
      splitting: true,
      shims: true,
      esbuildPlugins: [pureConstants],
      removeNodeProtocol: false,
    }),
  );
  const plugin = pluginBundle(PROGRAM, { ...Object.fromEntries(provided), zod: "node_modules/zod/index.js" });
  // A quick build deletes nothing, so tests that are running keep their files.
  return [...libraries, watchctl, readerBundle(PROGRAM), plugin].map((options) => ({
    ...options,
    clean: flags.dts !== false,
  }));
});
