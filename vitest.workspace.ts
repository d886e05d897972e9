import { fileURLToPath } from "node:url";
import type { TestProjectInlineConfiguration } from "vitest/config";
import base from "./tsconfig.base.json" with { type: "json" };

const toSource = Object.entries(base.compilerOptions.paths).flatMap(([name, files]) =>
  files.map((file) => ({
    find: new RegExp(`^${name}$`),
    replacement: fileURLToPath(new URL(file, import.meta.url)),
  })),
);

/** Packages are tested against each other's source; examples against the build, as a user has it. */
export default [
  {
    resolve: { alias: toSource },
    test: { name: "packages", include: ["packages/*/{src,test}/**/*.test.ts"], testTimeout: 60_000 },
  },
  {
    test: { name: "examples", include: ["examples/*/{src,test,watches}/**/*.test.ts"], testTimeout: 60_000 },
  },
] satisfies TestProjectInlineConfiguration[];
