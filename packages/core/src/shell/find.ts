import { setOf } from "../guard/shell.ts";

/** What tools leave behind. Nobody's prohibition is about one of these that lies inside a protected folder. */
const LITTER = setOf("*.pyc *.pyo __pycache__ .pytest_cache node_modules .DS_Store *.orig *.rej *.swp *~");

/** Globs for the paths that `find` would come upon. */
export function foundBy(args: readonly string[]): string[] {
  const words = args.filter((word) => !/^-[HLP]$/.test(word));
  const end = words.findIndex((word) => /^[-(!]/.test(word));
  const roots = end < 0 ? words : words.slice(0, end);
  const valuesOf = (test: RegExp) =>
    words.filter(
      (_, at) =>
        test.test(words[at - 1] ?? "") &&
        !/^(!|-not)$/.test(words[at - 2] ?? "") &&
        words[at + 1] !== "-prune",
    );

  const paths = valuesOf(/^-path$/).filter((path) => !path.startsWith("*"));
  if (paths.length > 0 && !words.includes("-o")) return paths;
  const names = valuesOf(/^-i?name$/);
  const isShallow = valuesOf(/^-maxdepth$/).some((depth) => Number(depth) <= 1);
  return (roots.length > 0 ? roots : ["."]).flatMap((root) =>
    (names.length > 0 ? names : ["*"]).flatMap((name) => {
      if (isShallow || LITTER.has(name)) return [`${root}/${name}`];
      return name.includes("*") ? [`${root}/**/${name}`] : [`${root}/${name}`, `${root}/**/${name}`];
    }),
  );
}

/** The commands that `find` would run on what it finds. `-delete` counts as `rm`. */
export function runByFind(args: readonly string[]): string[][] {
  const found = foundBy(args);
  const commands = args.includes("-delete") ? [["rm", ...found]] : [];
  let command: string[] | undefined;
  for (const word of [...args, ";"]) {
    if (!command) command = /^-(exec|ok)(dir)?$/.test(word) ? [] : undefined;
    else if (word !== ";" && word !== "+") command.push(word);
    else {
      for (const path of found) commands.push(command.map((part) => part.split("{}").join(path)));
      command = undefined;
    }
  }
  return commands;
}
