import { basename, isAbsolute, join, resolve } from "node:path";
import type { Shell, ShellCommand } from "@watch/core";
import { isUnknown } from "@watch/core/internal";
import { editsInPlace } from "./reading.ts";

/** A path that shell text would write to or remove. */
export interface ChangedPath {
  /** Absolute, unless it starts with a part that cannot be worked out. */
  path: string;
  isGlob: boolean;
  /** Whether everything under it goes too. */
  deep: boolean;
}

const REMOVERS = new Set(["rm", "rmdir", "unlink", "shred", "trash", "rimraf"]);
const WRITERS = new Set([
  "tee",
  "truncate",
  "sponge",
  "patch",
  "chmod",
  "chown",
  "gzip",
  "ed",
  "ex",
  "vi",
  "vim",
  "nano",
]);
const IN_PLACE = new Set(["sed", "perl", "ruby", "awk", "gawk", "yq"]);
const COPIERS = new Set(["cp", "mv", "ln", "install", "rsync"]);
const OUTPUT_OPTION = new Map([
  ["curl", /^(-[a-zA-Z]*o|--output)$/],
  ["wget", /^-[a-z]*O$/],
  ["sort", /^-o$/],
]);

export function changedPaths({ writes, commands }: Shell): ChangedPath[] {
  return [...writes.map((path) => ({ path, isGlob: true, deep: false })), ...commands.flatMap(changedBy)];
}

/** `**` stands for any depth, and a watch's files lie at only these. */
function atEachDepth(word: string): [path: string, written: string][] {
  const depths = word.includes("**/") ? ["", "*/", "*/*/", ".kit/watch/*/"] : [""];
  return depths.map((depth) => [word.replace("**/", depth), word]);
}

function changedBy({ words, cwd, globs }: ShellCommand): ChangedPath[] {
  const program = basename(words[0] ?? "");
  const operands = words.slice(1).filter((word) => !word.startsWith("-"));
  const has = (option: RegExp) => words.some((word) => option.test(word));
  const after = (option: RegExp) => words.filter((_, at) => option.test(words[at - 1] ?? ""));
  const globbed = new Set(globs);
  const paths = (named: readonly string[], deep: boolean, from = cwd) =>
    named.flatMap(atEachDepth).map(([word, written]) => ({
      path: isUnknown(from) && !isAbsolute(word) ? join(from, word) : resolve(from, word),
      isGlob: globbed.has(written),
      deep,
    }));

  if (REMOVERS.has(program)) return paths(operands, true);
  if (WRITERS.has(program) || (IN_PLACE.has(program) && editsInPlace(words))) return paths(operands, false);
  if (COPIERS.has(program)) {
    const [target = "."] = [...after(/^-t$/), ...operands.slice(-1)];
    const sources = operands.filter((word) => word !== target);
    return [
      ...paths(program === "mv" ? sources : [], true),
      ...paths([target], has(/^--delete/)),
      ...paths(
        sources.map((source) => join(target, basename(source))).filter((path) => path !== join(target)),
        true,
      ),
    ];
  }
  if (program === "dd")
    return paths(
      operands.flatMap((word) => /^of=(.*)/.exec(word)?.[1] ?? []),
      false,
    );
  if (program === "git") {
    const values = after(/^(-C|-c|-e|--exclude|-m)$/);
    const [verb = "", ...named] = operands.filter((word) => !values.includes(word));
    const from = resolve(cwd, ...after(/^-C$/));
    if (/^(rm|mv|checkout|restore)$/.test(verb))
      return paths(named, /^(rm|mv)$/.test(verb) && !has(/^--cached$/), from);
    // Git ignores the store, so only these options reach it.
    const sparesStore =
      has(/^(-[a-zA-Z]*n[a-zA-Z]*|--dry-run|(--exclude=)?\/?\.kit\/?)$/) && !named.includes(".kit");
    if (verb === "clean" && has(/^-[a-zA-Z]*[xX]/) && !sparesStore)
      return paths(named.length > 0 ? named : ["."], true, from);
    return verb === "stash" && has(/^(-a|--all)$/) ? paths(["."], true, from) : [];
  }
  const output = OUTPUT_OPTION.get(program);
  return output ? paths(after(output), false) : [];
}
