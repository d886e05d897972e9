/**
 * Reads a program's leading options as getopt does. `valued` lists the options that take a value, with spaces between.
 * Only their names matter here, so any other option is taken to have none.
 */
export function readOptions(args: readonly string[], valued = "") {
  const takesValue = (name: string) => ` ${valued} `.includes(` ${name} `);
  const options = new Map<string, string>();
  let at = 0;
  for (; /^-./.test(args[at] ?? ""); at++) {
    const word = args[at] ?? "";
    if (word === "--") {
      at++;
      break;
    }
    if (word.startsWith("--") || takesValue(word)) {
      const [name = ""] = word.split("=", 1);
      options.set(name, name === word && takesValue(name) ? (args[++at] ?? "") : word.slice(name.length + 1));
      continue;
    }
    for (let letter = 1; letter < word.length; letter++) {
      const name = `-${word.charAt(letter)}`;
      options.set(name, takesValue(name) ? word.slice(letter + 1) || (args[++at] ?? "") : "");
      if (takesValue(name)) break;
    }
  }
  return {
    rest: args.slice(at),
    /** The value of whichever of these options was given, which is empty for one that takes none. */
    get: (names = "") =>
      names
        .split(" ")
        .map((name) => options.get(name))
        .find((value) => value !== undefined),
  };
}
