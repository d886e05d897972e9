import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

export const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), "utf8"));

export const manifest = readJson(ROOT, "package.json");

/** The folders under `packages` that are released. */
export const PACKAGES = readdirSync(join(ROOT, "packages")).filter(
  (name) => !readJson(ROOT, "packages", name, "package.json").private,
);

/** Those that load with nothing else installed. An adapter needs its framework. */
export const ENTRY_POINTS = Object.keys(readJson(ROOT, "tsconfig.base.json").compilerOptions.paths).filter(
  (name) => !name.endsWith("/internal") && !name.startsWith("@watch/agent/"),
);

/** The pnpm that the repository itself is set up with. */
export const PNPM = ["npx", "-y", /pnpm@\S+/.exec(manifest.scripts.setup)[0]];
