/** Builds the code and, unless given `--no-types`, the types. A part whose files have not changed is left alone. */
import { parseArgs } from "node:util";
import { runProgram } from "./run-program.ts";
import { unlessCurrent } from "./unless-current.ts";

const { values } = parseArgs({ options: { "no-types": { type: "boolean" } } });

const inputs = [
  "{package.json,pnpm-lock.yaml,tsconfig*.json,tsup.config.ts,LICENSE}",
  "packages/*/{package.json,bundle.ts,bin/*.cjs,src/**,build/**}",
  "!packages/bench/**",
  "!**/*.test.ts",
];
const TYPES = "packages/*/dist/**/*.d.{ts,cts}";

const code = {
  name: "code",
  inputs,
  outputs: ["packages/*/dist/**", "packages/cli/bin/*/**", `!${TYPES}`],
  build: () => runProgram("tsup/dist/cli-default.js", "--silent"),
};
const types = {
  name: "types",
  inputs,
  outputs: [TYPES, "!packages/plugin/**"],
  build: async () => (await import("./declarations.ts")).writeDeclarations(),
};

await Promise.all((values["no-types"] ? [code] : [code, types]).map(unlessCurrent));
