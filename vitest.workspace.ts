import { fileURLToPath } from "node:url";
import type { TestProjectInlineConfiguration } from "vitest/config";
import base from "./tsconfig.base.json" with { type: "json" };

const toSource = Object.entries(base.compilerOptions.paths).flatMap(([name, files]) =>
  files.map((file) => ({
    find: new RegExp(`^${name}$`),
    replacement: fileURLToPath(new URL(file, import.meta.url)),
  })),
);

/** Only a hang should run out of time: a busy machine can take a minute to start Postgres. */
const patience = { testTimeout: 300_000, hookTimeout: 300_000 };

/** Packages are tested against each other's source; examples against the build, as a user has it. */
export default [
  {
    resolve: { alias: toSource },
    test: { name: "packages", include: ["packages/*/{src,test}/**/*.test.ts"], ...patience },
  },
  {
    test: { name: "examples", include: ["examples/*/{src,test,watches}/**/*.test.ts"], ...patience },
  },
] satisfies TestProjectInlineConfiguration[];
