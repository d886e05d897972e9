/**
 * Compares two versions of a generated reference page. Each function gives what the first offered and the second
 * does not. `frozen.test.ts` holds today's pages to the build.
 */

const sectionsOf = (page: string) =>
  new Map(
    page
      .split(/^#{2,3} /m)
      .slice(1)
      .map((section) => [section.slice(0, section.indexOf("\n")), section]),
  );

/** For each command, its arguments and flags with their meanings. Those that it shares are included. */
function commandsOf(page: string): Map<string, Map<string, string>> {
  const sections = sectionsOf(page);
  const groups = [...sections].filter(([title]) => title.startsWith("Flags of "));
  const rowsOf = (text: string) => [...text.matchAll(/^\| `(.*?)` \| (.*) \|$/gm)].map(([, ...row]) => row);
  return new Map(
    [...sections]
      .filter(([title]) => !title.startsWith("Flags of "))
      .map(([title, text]) => {
        const shared = groups.filter(([users]) => users.split(/^Flags of |, | and /).includes(title));
        return [title, new Map([text, ...shared.map(([, rows]) => rows)].flatMap(rowsOf))];
      }),
  );
}

export function commandLineLosses(before: string, after: string): string[] {
  const today = commandsOf(after);
  const isRequired = (name: string, meaning: string) =>
    name.startsWith("<") || /[(;] ?required[;)]/.test(meaning);
  const listed = (lead: string, meaning: string) =>
    new RegExp(`[(;] ?${lead} (\`[^;)]*)`).exec(meaning)?.[1].split(", ");
  const defaultOf = (meaning: string) => /default: ([^;)]*)/.exec(meaning)?.[1];
  const argumentsOf = (rows: Map<string, string>) => [...rows.keys()].filter((name) => !name.startsWith("-"));

  return [...commandsOf(before)].flatMap(([command, was]) => {
    const is = today.get(command);
    if (!is) return [`${command} is gone`];
    const losses = [];
    const kept = new Set();
    for (const [name, meant] of was) {
      const successor = name.startsWith("-") ? name : argumentsOf(is)[argumentsOf(was).indexOf(name)];
      const means = is.get(successor);
      if (means === undefined || successor.slice(1, -1) !== name.slice(1, -1)) {
        losses.push(`${name} is gone`);
        continue;
      }
      if (isRequired(name, meant)) kept.add(successor);
      const choices = listed("one of", means);
      if (choices && !listed("one of", meant)?.every((choice) => choices.includes(choice)))
        losses.push(`${name} has fewer choices`);
      if (defaultOf(meant) !== undefined && defaultOf(means) !== defaultOf(meant))
        losses.push(`${name} has another default`);
      const existed = (flag: string) =>
        [...was.keys()].some((old) => old.split(" ").includes(flag.slice(1, -1)));
      for (const rival of listed("not with", means) ?? [])
        if (existed(rival) && !listed("not with", meant)?.includes(rival))
          losses.push(`${name} excludes ${rival}`);
    }
    for (const [name, means] of is)
      if (isRequired(name, means) && !kept.has(name)) losses.push(`${name} is required`);
    return losses.map((loss) => `${command}: ${loss}`);
  });
}

/** Each field of each tool by its path, such as `arm.input.bounds.budget`. */
function toolFieldsOf(page: string) {
  const fields = new Map<string, { optional: boolean; type: string }>();
  for (const [tool, text] of sectionsOf(page)) {
    const path = [tool];
    for (const [, indent, name, optional, type] of text.matchAll(/^( *)(\w+)(\??):(.*)/gm)) {
      path.splice(indent.length / 2 + 1, Infinity, name);
      fields.set(path.join("."), {
        optional: optional === "?",
        type: type.replace(/ \$defs=\S+/, "").trim(),
      });
    }
  }
  return fields;
}

export function toolLosses(before: string, after: string): string[] {
  const [was, is] = [before, after].map(toolFieldsOf);
  const isInput = (path: string) => path.split(".")[1] === "input";
  const lost = [...was].flatMap(([path, old]) => {
    const field = is.get(path);
    if (!field) return [`${path} is gone`];
    if (field.type !== old.type) return [`${path} was ${old.type}, and is ${field.type}`];
    return !isInput(path) && field.optional && !old.optional ? [`${path} may be missing`] : [];
  });
  const demanded = [...is].filter(
    ([path, { optional }]) =>
      isInput(path) && !optional && was.has(path.replace(/\.\w+$/, "")) && was.get(path)?.optional !== false,
  );
  return [...lost, ...demanded.map(([path]) => `${path} is required`)];
}

/** Each field that a command printed, such as `watchctl status deploy: checks.[].name`. */
function printedFieldsOf(page: string): string[] {
  return [...page.matchAll(/^`(watchctl .*)`\n\n```text\n(.*)/gm)].flatMap(([, command, outline]) => {
    const path = [];
    const fields = [];
    for (const [token] of outline.matchAll(/[{}[\]]|[^{}[\],: ]+/g)) {
      if (token === "}" || token === "]") path.pop();
      else {
        if (token === "{" || token === "[") path.push(token === "[" ? "[]" : "{}");
        else path[path.length - 1] = token;
        fields.push(`${command}: ${path.join(".")}`);
      }
    }
    return fields;
  });
}

export function jsonLosses(before: string, after: string): string[] {
  const today = new Set(printedFieldsOf(after));
  return printedFieldsOf(before).filter((field) => !today.has(field));
}
