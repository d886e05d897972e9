import { fileURLToPath } from "node:url";
import ts from "typescript";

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
