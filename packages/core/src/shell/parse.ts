import { NO_FOLDER, resolvePath, type Shell, unknown } from "../guard/shell.ts";
import { Scope } from "./scope.ts";
import { Walker } from "./walker.ts";

interface Where {
  /** The folder that it starts in. Without one, it is taken to start in the policy's `dir`. */
  cwd?: string | undefined;
  home?: string | undefined;
  /** Variables whose values are known. `1`, `2` and so on are the arguments. */
  variables?: Readonly<Record<string, string>> | undefined;
}

/**
 * Works out which commands bash would run for a text, or for an argv that no shell will read. It runs nothing, reads no
 * file and never throws: what it cannot work out is marked as unknown.
 *
 * @example parseShell("cd db && sudo rm -rf data", { cwd: "/app" }).commands.at(-1) // rm -rf data, in /app/db
 */
export function parseShell(command: string | readonly string[], where: Where = {}): Shell {
  const { cwd = NO_FOLDER, home = "/~", variables = {} } = where;
  const scope = new Scope().set("HOME", home);
  for (const [name, value] of Object.entries(variables)) scope.set(name, value);
  scope.set("PWD", resolvePath(NO_FOLDER, cwd));

  const walker = new Walker();
  try {
    if (typeof command === "string") walker.script(command, scope, "");
    else walker.run(command, scope, "");
  } catch (thrown) {
    // The walker's limit on work and the engine's on depth both end here, and the whole text is then in doubt.
    if (!(thrown instanceof RangeError)) throw thrown;
    walker.commands.push({ words: [unknown([command].flat().join(" "))], cwd });
  }
  return { commands: walker.commands, writes: [...walker.writes], cwd, home };
}
