import { cpSync, existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import type { Options } from "tsup";
import * as z from "zod/mini";
import { licenceNotices } from "../repo-checks/build/licence-notices.ts";

const OUT = "packages/plugin/dist";

/**
 * These cannot be bundled. The first two find their own files at run time, and undici, being CommonJS,
 * would lose its named exports as a chunk that is loaded on demand. Slack's client is required by name.
 */
const COPIED = ["jiti", "fs-native-extensions", "undici", "@slack/socket-mode"];

/** The plugin is for one machine, so it leaves out the database driver and the queue. */
const EXTERNAL = [...COPIED, "undici/index.js", "@watch/fleet", "@watch/fleet/postgres"];

/** Bundled CommonJS packages call `require` for Node's own modules. */
const REQUIRE_BANNER =
  'import { createRequire as __requireAt } from "node:module";\nconst require = __requireAt(import.meta.url);';

const manifestSchema = z.object({ dependencies: z.optional(z.record(z.string(), z.string())) });

/**
 * `watchctl` with all that it needs, because an installed plugin cannot reach outside its folder.
 * `libraries` maps what a runbook may import to its source. Each becomes a package beside the program.
 */
export function pluginBundle(program: string, libraries: Record<string, string>): Options {
  const entries = Object.entries(libraries).map(([name, source]) => [`node_modules/${fileOf(name)}`, source]);
  return {
    entry: { watchctl: program, ...Object.fromEntries(entries) },
    outDir: OUT,
    // The guard's own small build is written there at the same time.
    clean: ["!guard/**"],
    format: "esm",
    target: "node20",
    splitting: true,
    removeNodeProtocol: false,
    external: EXTERNAL,
    noExternal: [new RegExp(`^(?!(${EXTERNAL.join("|")})$)`)],
    banner: { js: REQUIRE_BANNER },
    esbuildPlugins: [licenceNotices(OUT)],
    async onSuccess() {
      cpSync("LICENSE", join(OUT, "LICENSE"));
      // The hook starts through the package's launcher, which looks for the whole program in `full`.
      cpSync("packages/cli/bin/watchctl.cjs", join(OUT, "launcher.cjs"));
      mkdirSync(join(OUT, "full"), { recursive: true });
      writeFileSync(join(OUT, "full/watchctl.js"), 'import "../watchctl.js";\n');
      writeManifests(Object.keys(libraries));
      for (const name of COPIED) copyPackage(name, process.cwd(), OUT);
    },
  };
}

function packageOf(name: string): string {
  return name.split("/", name.startsWith("@") ? 2 : 1).join("/");
}

function fileOf(name: string): string {
  return name === packageOf(name) ? `${name}/index` : name;
}

function writeManifests(names: readonly string[]): void {
  for (const name of new Set(names.map(packageOf))) {
    const manifest = { name, type: "module", exports: { ".": "./index.js", "./*": "./*.js" } };
    writeFileSync(join(OUT, "node_modules", name, "package.json"), JSON.stringify(manifest));
  }
}

/** Copies real files, with each dependency nested inside what needs it. */
function copyPackage(name: string, neededBy: string, into: string): void {
  const found = createRequire(join(neededBy, "package.json"))
    .resolve.paths(name)
    ?.map((folder) => join(folder, name))
    .find(existsSync);
  // The lock module is optional, and `watchctl` says what to do where it is absent.
  if (found === undefined) return;
  const source = realpathSync(found);
  const target = join(into, "node_modules", name);
  mkdirSync(target, { recursive: true });
  cpSync(source, target, {
    recursive: true,
    dereference: true,
    force: false,
    filter: (path) => basename(path) !== "node_modules",
  });
  const { dependencies = {} } = manifestSchema.parse(
    JSON.parse(readFileSync(join(source, "package.json"), "utf8")),
  );
  const needed = Object.keys(dependencies).filter((dependency) => !dependency.startsWith("@types/"));
  for (const dependency of needed) copyPackage(dependency, source, target);
}
