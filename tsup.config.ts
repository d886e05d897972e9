import { defineConfig, type Options } from "tsup";
import agent from "./packages/agent/package.json" with { type: "json" };
import { pluginBundle } from "./packages/plugin/bundle.ts";
import { entryPoints, libraries } from "./packages/repo-checks/build/libraries.ts";
import { pureConstants } from "./packages/repo-checks/build/pure-constants.ts";
import { readerBundle } from "./packages/repo-checks/build/reader.ts";

const PROGRAM = "packages/cli/src/watchctl.ts";
const GUARD_HOOK = "packages/cli/src/guard-hook.ts";

/** What a runbook may import under the plugin, in a project that has installed nothing. */
const provided = entryPoints
  .filter(({ name }) => !/\/(internal|agent|testing|fleet)\b/.test(name))
  .map(({ name, source }) => [name, source]);

/** Each command is a chunk of its own, loaded only when it runs. */
const watchctl: Options = {
  entry: [PROGRAM],
  outDir: "packages/cli/bin/full",
  format: "esm",
  target: "node20",
  splitting: true,
  removeNodeProtocol: false,
  clean: true,
};

const packages = libraries.map(
  ({ folder, sources }): Options => ({
    entry: sources,
    outDir: `${folder}/dist`,
    format: ["esm", "cjs"],
    target: "node20",
    splitting: true,
    shims: true,
    // tsup leaves out only the root's dependencies, and an adapter must use the framework that its user installed.
    external: Object.keys(agent.peerDependencies),
    esbuildPlugins: [pureConstants],
    removeNodeProtocol: false,
    // The types are written beside the code, by another part of the build.
    clean: ["!**/*.d.{ts,cts}"],
  }),
);

export default defineConfig([
  ...packages,
  watchctl,
  readerBundle(PROGRAM, "packages/cli/bin/reader"),
  readerBundle(GUARD_HOOK, "packages/cli/bin/guard"),
  readerBundle(GUARD_HOOK, "packages/plugin/dist/guard"),
  pluginBundle(PROGRAM, { ...Object.fromEntries(provided), zod: "node_modules/zod/index.js" }),
]);
