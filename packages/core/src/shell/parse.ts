import { forEachChild, parse, type SyntaxNode } from "unbash";
import type { Shell, ShellCommand } from "../guard/shell.ts";

export function parseShell(
  command: string | readonly string[],
  where: {
    cwd?: string | undefined;
    home?: string | undefined;
    variables?: Readonly<Record<string, string>> | undefined;
  } = {},
): Shell {
  const { cwd = ".", home = "/~" } = where;
  const commands: ShellCommand[] = [];
  const visit = (node: SyntaxNode) => {
    if (node.type === "Command" && node.name)
      commands.push({
        cwd,
        words: [node.name, ...node.args].map((word) => (word.type === "Word" ? word.value : word.text)),
      });
    forEachChild(node, visit);
  };
  if (typeof command === "string") visit(parse(command));
  else commands.push({ cwd, words: command });
  return { commands, writes: [], cwd, home };
}
