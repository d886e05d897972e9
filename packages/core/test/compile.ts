import { fileURLToPath } from "node:url";
import ts from "typescript";
import { beforeAll, expect, test } from "vitest";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

/** Compiles each source after the prelude, as a file beside `testUrl`. Gives a look-up of each one's errors. */
export function compileEach(testUrl, prelude, sources) {
  const { config } = ts.readConfigFile(`${ROOT}/tsconfig.base.json`, ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, ROOT);
  const names = sources.map((_, n) => fileURLToPath(new URL(`case-${n}.ts`, testUrl)));
  const host = ts.createCompilerHost(options);
  host.readFile = (name) =>
    names.includes(name) ? prelude + sources[names.indexOf(name)] : ts.sys.readFile(name);
  const program = ts.createProgram(names, options, host);
  return (source) =>
    program
      .getSemanticDiagnostics(program.getSourceFile(names[sources.indexOf(source)]))
      .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n"));
}

/** Declares a test for each source that must compile, and for each `[source, message]` that must not. */
export function testCompiler(testUrl, prelude, accepted, rejected) {
  let errorsIn;
  beforeAll(() => {
    const sources = [...Object.values(accepted), ...Object.values(rejected).map(([source]) => source)];
    errorsIn = compileEach(testUrl, prelude, sources);
  }, 120_000);

  test.each(Object.entries(accepted))("the compiler accepts %s", (_, source) => {
    expect(errorsIn(source)).toEqual([]);
  });

  test.each(Object.entries(rejected))(
    "%s is one short compile error that names the fault",
    (_, [source, message]) => {
      expect(errorsIn(source)).toEqual([expect.stringMatching(message)]);
      expect(errorsIn(source)[0].length).toBeLessThan(500);
    },
  );
}
