import { own } from "../json.ts";
import { wildcardMatches } from "../pass/binding.ts";
import { reachOf } from "./paths.ts";
import {
  GIT_TAKES_FILES,
  HAS_SUBCOMMANDS,
  NEVER_BUNDLES,
  OTHER_SUBCOMMANDS,
  PROSE_OPTIONS,
  SAME_OPTIONS,
  TAKES_FILES,
  VERBS,
} from "./programs.ts";
import {
  baseName,
  isUnknown,
  knownStart,
  NO_FOLDER,
  programOf,
  resolvePath,
  type ShellCommand,
} from "./shell.ts";

export type Fit = "yes" | "maybe" | "no";

/** The absolute folders that relative paths start from: a pattern's, and a command's `cwd`. */
export interface Roots {
  pattern: string;
  project: string;
  home: string;
}

/** A path from text that was parsed with no `cwd` lies in the project. */
export const locate = ({ project }: Roots, path: string) => path.replace(NO_FOLDER, () => project);

interface Operand {
  text: string;
  /** The option just before it, whose value it may be. */
  after: string | undefined;
}

/** Whether a command is one that a pattern's words describe. */
export function fitOf(pattern: readonly string[], command: ShellCommand, roots: Roots): Fit {
  const name = programOf(pattern[0] ?? "");
  const program = programOf(command.words[0] ?? "");
  if (isUnknown(program)) {
    const text = command.words.join(" ");
    return pattern.every((word) => holds(text, word)) ? "maybe" : "no";
  }
  if (!wildcardMatches(name, program)) return "no";

  const wanted = readArguments(program, pattern);
  const given = readArguments(program, command.words);
  if (meansSomethingElse(program, wanted, given)) return "no";

  const cwd = command.cwd;
  const globs = new Set(command.globs);
  const unknowns = command.words.filter(isUnknown).join(" ");
  const subcommand = HAS_SUBCOMMANDS.has(program) ? wanted.operands[0] : undefined;
  const takesFiles =
    TAKES_FILES.has(program) || (program === "git" && GIT_TAKES_FILES.has(subcommand?.text ?? ""));

  const operandFit = (word: Operand, { text }: Operand): Fit => {
    const isPath = word !== subcommand && takesFiles;
    if (!isPath && spellings(program, text).some((spelling) => wildcardMatches(word.text, spelling)))
      return "yes";
    if (word === subcommand && !word.text.includes("/"))
      return isUnknown(text) && holds(text, word.text) ? "maybe" : "no";
    return pathFit(word.text, text, { cwd, roots, isPath, isGlob: globs.has(text) });
  };

  const holdsAll = (enough: (fit: Fit) => boolean) => {
    const hasOption = (option: string) =>
      [...given.options].some((other) => wildcardMatches(option, other)) ||
      (enough("maybe") && unknowns !== "" && holds(unknowns, option));
    let from = 0;
    const hasOperand = (word: Operand) => {
      const fits = (operand: Operand) => enough(operandFit(word, operand));
      // An option and its value mean the same wherever they stand.
      if (word.after && given.operands.some((operand) => operand.after === word.after && fits(operand)))
        return true;
      const at = given.operands.findIndex((operand, index) => index >= from && fits(operand));
      // An unknown word may turn out to be several.
      from = isUnknown(given.operands[at]?.text ?? "") ? at : at + 1;
      return at >= 0;
    };
    return [...wanted.options].every(hasOption) && wanted.operands.every(hasOperand);
  };
  if (!holdsAll((fit) => fit !== "no")) return "no";
  return holdsAll((fit) => fit === "yes") ? "yes" : "maybe";
}

type Arguments = ReturnType<typeof readArguments>;

/** Splits `--flag=value` and `-rf` up, so that each way of writing the same arguments reads alike. */
function readArguments(program: string, words: readonly string[]) {
  const same = own(SAME_OPTIONS, program) ?? {};
  const options = new Set<string>();
  const operands: Operand[] = [];
  let after: string | undefined;
  let isProse = false;
  let ended = false;
  for (const word of words.slice(1)) {
    if (isProse && /^[^-]|\s/.test(word)) isProse = false;
    else if (word === "--" && !ended)
      [ended, after] = [TAKES_FILES.has(program) || program === "git", undefined];
    else if (ended || !/^-./.test(word)) {
      operands.push({ text: word, after });
      after = undefined;
    } else {
      const [option = ""] = word.split("=", 1);
      const isBundle = /^-[a-zA-Z\d]{2,8}$/.test(option) && !NEVER_BUNDLES.has(program);
      for (const one of isBundle ? [...option.slice(1)].map((letter) => `-${letter}`) : [option]) {
        after = own(same, one) ?? one;
        options.add(after);
      }
      isProse = own(PROSE_OPTIONS, program)?.has(word) ?? false;
      if (option === word) continue;
      if (!own(PROSE_OPTIONS, program)?.has(option))
        operands.push({ text: word.slice(option.length + 1), after });
      after = undefined;
    }
  }
  if (program === "git" && operands.some(({ text }) => text.startsWith("+"))) options.add("-f");
  return { options, operands };
}

function meansSomethingElse(program: string, wanted: Arguments, given: Arguments): boolean {
  if (!HAS_SUBCOMMANDS.has(program)) return false;
  if (["--help", "-help"].some((help) => given.options.has(help) && !wanted.options.has(help))) return true;
  const verb = wanted.operands[0]?.text ?? "";
  const others = own(OTHER_SUBCOMMANDS, program);
  if (!others || !VERBS.has(verb)) return false;
  const subcommand = given.operands.find(({ text, after }) => text === verb || after === undefined)?.text;
  return subcommand !== undefined && subcommand !== verb && others.has(subcommand);
}

/** A word as it is, and the branch that a refspec such as `+HEAD:main` writes to. */
function spellings(program: string, word: string): string[] {
  if (program !== "git") return [word];
  return [word, word.slice(word.lastIndexOf(":") + 1).replace(/^\+?(refs\/heads\/)?/, "")];
}

function pathFit(
  word: string,
  given: string,
  { cwd, roots, isPath, isGlob }: { cwd: string; roots: Roots; isPath: boolean; isGlob: boolean },
): Fit {
  if (given === "") return "no";
  // `of=/dev/sda` names a path after its key.
  const [key = ""] = /^\w+=/.exec(word) ?? [];
  if (!given.startsWith(key)) return isUnknown(given) && holds(given, word) ? "maybe" : "no";
  const written = word.slice(key.length).replace(/^~(?=\/|$)/, () => roots.home);
  const named = resolvePath(roots.pattern, written);
  const path = locate(roots, resolvePath(cwd, given.slice(key.length)));
  // `*.db` with no folder means such a file anywhere.
  if (word.startsWith("*") && !word.includes("/") && wildcardMatches(word, baseName(path))) return "yes";

  if (isUnknown(path)) {
    const folder = knownStart(path).replace(/[^/]*$/, "");
    const reach = reachOf(folder, named, isGlob);
    if (reach === "same" || reach === "inside") return isPath || given.includes("/") ? "yes" : "no";
    return (reach === "above" || !isPath) && holds(path.slice(folder.length), word) ? "maybe" : "no";
  }
  const meansPath = isPath || /^[.~]*\/|\/$/.test(word);
  switch (reachOf(path, named, isGlob && (meansPath || /[./]/.test(word)))) {
    case "same":
      // The pattern `rm -rf /` is about the root itself, so only here does it match.
      return "yes";
    case "inside":
      if (named === "/") return path === "/*" ? "yes" : "no";
      return meansPath || given.includes("/") ? "yes" : "no";
    case "above":
      return meansPath && (isPath || !/\.\w+$/.test(word)) ? "maybe" : "no";
    case "apart":
      return "no";
  }
}

/** Whether text that cannot be worked out has a pattern's word in it: whole, in any case, and for a path its last name. */
export function holds(text: string, word: string): boolean {
  if (/^-\w$/.test(word)) return new RegExp(`-[a-z]{0,8}${word.charAt(1)}|force|recursive`, "i").test(text);
  const name = word.split("/").findLast((part) => /[\p{L}\p{N}]/u.test(part)) ?? "";
  return [...name.matchAll(/(\*?)([\p{L}\p{N}]+)(?=(\*?))/gu)].every(([, openStart, run, openEnd]) =>
    new RegExp(`${openStart ? "" : "(?<![a-z\\d])"}${run}${openEnd ? "" : "(?![a-z\\d])"}`, "i").test(text),
  );
}
