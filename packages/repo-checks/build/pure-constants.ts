import { readFile } from "node:fs/promises";
import type { Options } from "tsup";
import ts from "typescript";

/**
 * No module does work at import, but a bundler cannot tell that of a constant such as a schema.
 * Marking each as pure lets a consumer who imports one function leave the rest behind.
 */
export const pureConstants: NonNullable<Options["esbuildPlugins"]>[number] = {
  name: "pure-constants",
  setup(build) {
    build.onLoad(
      { filter: /packages[\\/](core|probe|ping|measure|runtime)[\\/]src[\\/].*\.ts$/ },
      async ({ path }) => ({
        contents: markPure(await readFile(path, "utf8")),
        loader: "ts",
      }),
    );
  },
};

function markPure(source: string): string {
  const values = ts
    .createSourceFile("module.ts", source, ts.ScriptTarget.Latest, true)
    .statements.filter(ts.isVariableStatement)
    .flatMap(({ declarationList }) =>
      declarationList.declarations.flatMap(({ initializer }) => initializer ?? []),
    )
    .filter(
      (value) =>
        ts.isCallExpression(value) || ts.isNewExpression(value) || ts.isObjectLiteralExpression(value),
    );
  return values.reduceRight(
    (text, value) =>
      `${text.slice(0, value.getStart())}/* @__PURE__ */ (() => (${value.getText()}))()${text.slice(value.end)}`,
    source,
  );
}
