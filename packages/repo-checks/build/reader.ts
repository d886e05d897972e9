import { readFileSync, writeFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import type { Options } from "tsup";
import { licenceNotices } from "./licence-notices.ts";
import { pureConstants } from "./pure-constants.ts";

const CACHE = `${process.version}-${process.platform}-${process.arch}.cache`;

/** What the commands that only read never load. Left out, it cannot drag its dependencies in. */
const NOT_FOR_READING =
  /commands\/(?!(status|ledger)\.ts)|\/page\/|json-\w+\.ts|patterns|volatility|^jiti$|^undici\/|^@watch\/fleet/;

/** These take Node some milliseconds to load and are seldom needed, so each is loaded when it is first used. Import them statically, by name. */
const LAZY_REQUIRE = `const require = (name) =>
  /^node:(child_process|crypto|net|timers\\/promises)$/.test(name) ? new Proxy({}, { get: (_, key) => load(name)[key] }) : load(name);`;

/**
 * A program that loads no runbook, such as `watchctl status`, as one small script with its bytecode, because
 * most of a cold start is finding and compiling modules. `bin/watchctl.cjs` runs it.
 */
export function readerBundle(program: string, outDir: string): Options {
  return {
    entry: { watchctl: program },
    outDir,
    clean: true,
    target: "node20",
    minify: true,
    noExternal: [/^(?!jiti$|@watch\/fleet)/],
    removeNodeProtocol: false,
    // An ES module that imports one of Node's own loads every part of it, which CommonJS does only on use.
    format: "cjs",
    shims: true,
    banner: { js: `(load, __filename) => {${LAZY_REQUIRE}` },
    footer: { js: "}" },
    esbuildOptions(options) {
      options.supported = { "dynamic-import": false };
    },
    esbuildPlugins: [pureConstants, onlyWhatReads, licenceNotices(outDir)],
    onSuccess: async () => writeFileSync(`${outDir}/${CACHE}`, bytecodeOf(`${outDir}/watchctl.cjs`)),
  };
}

const onlyWhatReads: NonNullable<Options["esbuildPlugins"]>[number] = {
  name: "only-what-reads",
  setup: (build) =>
    build.onResolve({ filter: /./ }, ({ kind, path }) =>
      kind === "dynamic-import" && NOT_FOR_READING.test(path) ? { external: true } : undefined,
    ),
};

/** V8 compiles a function when it is first called, unless told otherwise, and caches only what it has compiled. */
function bytecodeOf(path: string): Buffer {
  setFlagsFromString("--no-lazy");
  const script = new Script(readFileSync(path, "utf8"));
  setFlagsFromString("--lazy");
  return script.createCachedData();
}
