import { resolvePath, unknown } from "../guard/shell.ts";
import { readOptions } from "./options.ts";
import type { Scope } from "./scope.ts";

export function splitAssignment(pair: string): [name: string, value: string] {
  const [name = ""] = pair.split("=", 1);
  return [name, pair.slice(name.length + 1)];
}

/** Applies a built-in command that changes the folder, a variable or an alias. Any other changes nothing. */
export function changeState(name: string, args: readonly string[], scope: Scope, stdin: string): void {
  const moveTo = (folder: string) => {
    const from = scope.cwd;
    scope.set("PWD", resolvePath(from, folder)).set("OLDPWD", from);
  };
  switch (name) {
    case "cd": {
      const [folder = scope.text("HOME")] = readOptions(args).rest;
      moveTo(folder === "-" ? scope.text("OLDPWD") : folder);
      break;
    }
    case "pushd":
      scope.set("DIRSTACK", scope.cwd, ...(scope.get("DIRSTACK") ?? []).slice(0, 100));
      moveTo(readOptions(args).rest[0] ?? unknown(""));
      break;
    case "popd": {
      const [folder = unknown(""), ...others] = scope.get("DIRSTACK") ?? [];
      moveTo(folder);
      scope.set("DIRSTACK", ...others);
      break;
    }
    case "read":
    case "mapfile":
    case "readarray": {
      const names = readOptions(args, name === "read" ? "-d -n -N -p -t -u" : "-d -n").rest;
      const line = stdin.trim();
      for (const variable of names)
        scope.set(variable, names.length === 1 && /^\S+$/.test(line) ? line : unknown(`${variable} ${line}`));
      break;
    }
    case "set":
      if (args[0] === "--") scope.set("@", ...args.slice(1));
      break;
    case "shift":
      scope.set("@", ...(scope.get("@")?.slice(Number(args[0] ?? 1)) ?? [unknown("")]));
      break;
    case "unset":
      for (const variable of readOptions(args).rest) scope.set(variable);
      break;
    case "alias":
      for (const pair of args) if (pair.includes("=")) scope.aliases.set(...splitAssignment(pair));
      break;
  }
}
