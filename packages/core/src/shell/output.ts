import { baseName, isUnknown, resolvePath, unknown } from "../guard/shell.ts";
import { foundBy } from "./find.ts";
import { readOptions } from "./options.ts";

const unescaped = (text: string) => text.replace(/\\[n0]/g, "\n").replaceAll("\\t", "\t");

/** What a command would print, as far as its words and its input tell. It may go on to be a path, or a script. */
export function outputOf(
  words: readonly string[],
  stdin: string,
  cwd: string,
  contentOf: (path: string) => string,
): string {
  const args = words.slice(1);
  const operands = args.filter((word) => !word.startsWith("-"));
  const [first = ""] = operands;
  switch (baseName(words[0] ?? "")) {
    case "echo": {
      const flags = /^-[neE]+$/.test(args[0] ?? "") ? (args.shift() ?? "") : "";
      const text = args.join(" ") + (flags.includes("n") ? "" : "\n");
      return flags.includes("e") ? unescaped(text) : text;
    }
    case "printf":
      return printf(args[0] === "--" ? args.slice(1) : args);
    case "cat":
      return operands.length > 0 ? operands.map(contentOf).join("") : stdin;
    case "tee":
      return stdin;
    case "sort":
    case "uniq":
    case "head":
    case "tail":
    case "grep":
      // These only leave lines out, so their input is the most that they can print.
      return stdin === "" || isUnknown(stdin) ? unknown(`${words.join(" ")} ${stdin}`) : stdin;
    case "cd":
    case "pushd":
    case "popd":
    case "set":
    case "true":
      return "";
    case "base64":
      return /^-(d|D|-decode)$/.test(args[0] ?? "") &&
        /^[A-Za-z\d+/]+={0,2}\n?$/.test(stdin) &&
        stdin.trim().length % 4 === 0
        ? atob(stdin)
        : unknown(`${words.join(" ")} ${stdin}`);
    case "pwd":
      return cwd;
    case "realpath":
    case "readlink":
      return resolvePath(cwd, first);
    case "dirname":
      return isUnknown(baseName(first)) ? unknown(first) : first.replace(/[^/]*\/?$/, "") || ".";
    case "basename":
      return baseName(first);
    case "which":
    case "command":
      return first;
    case "mktemp": {
      const folder = readOptions(args, "-p").get("-p") ?? "/tmp";
      return first.includes("/") && first !== folder ? first : `${folder}/tmp.XXXXXXXXXX`;
    }
    case "find":
      return `${foundBy(args).join("\n")}\n`;
    default:
      return unknown(`${words.join(" ")} ${stdin}`);
  }
}

function printf([format = "", ...values]: readonly string[]): string {
  if (format.length * values.length > 1_000_000) return unknown(`${format} ${values.join(" ")}`);
  let text = "";
  let used = 0;
  do text += unescaped(format).replace(/%[-\d.]{0,9}[a-z]/g, () => values[used++] ?? "");
  while (used > 0 && used < values.length);
  return text;
}
