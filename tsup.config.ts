import { defineConfig, type Options } from "tsup";
import base from "./tsconfig.base.json" with { type: "json" };

/** The path map in tsconfig.base.json is the one list of entry points. */
const sources = Object.values(base.compilerOptions.paths).flat();
const folders = new Set(sources.map((source) => source.replace(/\/src\/.*/, "")));

/** Each command is a chunk of its own, loaded only when it runs. */
const watchctl: Options = {
  entry: ["packages/cli/src/watchctl.ts"],
  outDir: "packages/cli/bin",
  format: "esm",
  target: "node20",
  splitting: true,
  removeNodeProtocol: false,
  clean: true,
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
      removeNodeProtocol: false,
      clean: true,
    }),
  );
  return [...libraries, watchctl];
});
