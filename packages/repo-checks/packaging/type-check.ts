import { join } from "node:path";
import { blocksOf } from "../test/docs.ts";
import type { Consumer } from "./consumer.ts";
import { ENTRY_POINTS, manifest, PACKAGES } from "./repository.ts";

/** What a consumer installs to check its types. */
export const TYPE_CHECKER = ["typescript", "@types/node"].map(
  (name) => `${name}@${manifest.devDependencies[name]}`,
);

export const STRICT = {
  strict: true,
  exactOptionalPropertyTypes: true,
  noUncheckedIndexedAccess: true,
  skipLibCheck: false,
  noEmit: true,
  target: "ES2022",
  lib: ["ES2022"],
  types: ["node"],
};

/** The extensions of a consumer's files, and its options, under each way of resolving modules. */
export const RESOLUTIONS = {
  node16: { extensions: ["mts", "cts"], options: { module: "node16" } },
  bundler: { extensions: ["mts"], options: { module: "esnext", moduleResolution: "bundler" } },
};

/** What each public entry point really exports, when loaded with `import` or `require`. */
export async function exportsOf(
  app: Consumer,
  load: "import" | "require",
): Promise<Record<string, string[]>> {
  const script = `Promise.all(${JSON.stringify(ENTRY_POINTS)}.map(async (name) => [name, Object.keys(await ${load}(name)).sort()]))
    .then((pairs) => console.log(JSON.stringify(Object.fromEntries(pairs))))`;
  return JSON.parse(await app.run("node", "--eval", script));
}

/** Compiles only if the types declare just the values that exist, and none of them as `any`. */
function sameExports(exported: Record<string, string[]>): string {
  const checks = Object.entries(exported).map(
    ([entry, names], index) => `import * as entry${index} from "${entry}";
      ({ ${names.map((name) => `${name}: "typed"`).join(", ")} }) satisfies Typed<typeof entry${index}>;`,
  );
  return `type Typed<Module> = { [Name in Exclude<keyof Module, "default">]: 0 extends 1 & Module[Name] ? "any" : "typed" };
    ${checks.join("\n")}`;
}

/** Runs the consumer's own `tsc` over a strict program, every export, and the example in each README. */
export async function typeCheck(app: Consumer, resolution: keyof typeof RESOLUTIONS) {
  const { extensions, options } = RESOLUTIONS[resolution];
  const everyExport = sameExports(await exportsOf(app, "import"));
  for (const extension of extensions) {
    app.copy("strict.ts", join(resolution, `strict.${extension}`));
    app.write(join(resolution, `exports.${extension}`), everyExport);
  }
  const readmes = PACKAGES.map((name) => [name, app.read(`node_modules/@watch/${name}/README.md`)]);
  for (const { page, line, code } of blocksOf(Object.fromEntries(readmes), "ts"))
    app.write(join(resolution, `readme-${page}-${line}.mts`), code);
  app.write(
    join(resolution, "tsconfig.json"),
    JSON.stringify({ compilerOptions: { ...STRICT, ...options } }),
  );
  return app.attempt("node_modules/.bin/tsc", "--project", resolution);
}
