import type { Argument, Command, Option } from "commander";

const INTRODUCTION = `# The command line

Every command, argument and flag of \`watchctl\`. This page is generated from the program, and
[a test compares the two](api/README.md). Add \`--help\` to a command for an example.

Unless a command says otherwise, the exit status is 0 for success, 1 for a refusal or a bad verdict, and 2 for wrong
usage or unreadable input.`;

/** Flags that several commands have alike are listed once, if there are this many. */
const WORTH_SHARING = 4;

/** The reference of a program, as Markdown. A flag that `--help` hides is listed too. */
export function cliReference(program: Command): string {
  const commands = descendants(program);
  const rowsOf = (command: Command) => command.options.map((option) => optionRow(option, command));
  const usersOf = (row: string) => commands.filter((command) => rowsOf(command).includes(row));

  const everywhere = rowsOf(program).filter((row) => usersOf(row).length === commands.length);
  const alike = new Map<string, string[]>();
  for (const row of new Set(commands.flatMap(rowsOf))) {
    const users = usersOf(row).map(pathOf);
    if (users.length > 1 && !everywhere.includes(row))
      alike.set(listed(users), [...(alike.get(listed(users)) ?? []), row]);
  }
  const groups = [...alike]
    .filter(([, rows]) => rows.length >= WORTH_SHARING)
    .map(([users, rows]) => ({ title: `Flags of ${users}`, rows }));
  const shared = [...everywhere, ...groups.flatMap(({ rows }) => rows)];

  const sectionOf = (command: Command) => {
    const own = rowsOf(command).filter((row) => !shared.includes(row));
    const also = groups.filter(({ rows }) => rowsOf(command).includes(rows[0]));
    return [
      `${command.parent === program ? "##" : "###"} ${pathOf(command)}`,
      command.commands.length === 0 &&
        `\`${["watchctl", pathOf(command), ...command.registeredArguments.map(usageOf)].join(" ")}\``,
      prose(command.description()),
      command.aliases().length > 0 && `It is also called ${listed(command.aliases())}.`,
      table("Argument or flag", [...command.registeredArguments.map(argumentRow), ...own]),
      also.length > 0 && `It also takes ${listed(also.map(({ title, rows }) => link(title, spanOf(rows))))}.`,
    ];
  };

  const parts = [
    INTRODUCTION,
    ...[...new Set(program.commands.map((command) => command.helpGroup()))].flatMap((group) => [
      `**${group.replace(/:$/, "")}**`,
      table(
        "Command",
        program.commands
          .filter((command) => command.helpGroup() === group)
          .map((command) => row(link(command.name()), command.summary())),
      ),
    ]),
    "## Shared flags",
    "Every command takes these, before or after its name, and `-h` or `--help`.",
    table("Flag", everywhere),
    "`watchctl` itself also takes:",
    table(
      "Flag",
      rowsOf(program).filter((row) => !everywhere.includes(row)),
    ),
    ...groups.flatMap(({ title, rows }) => [`### ${title}`, table("Flag", rows)]),
    ...commands.flatMap(sectionOf),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

const descendants = (command: Command): Command[] =>
  command.commands.flatMap((child) => [child, ...descendants(child)]);
const pathOf = (command: Command): string =>
  command.parent.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name();
const listed = (words: string[]) =>
  [words.slice(0, -1).join(", "), words.at(-1)].filter(Boolean).join(" and ");
const link = (title: string, words = title) =>
  `[${words}](#${title.toLowerCase().replaceAll(",", "").replaceAll(" ", "-")})`;
const spanOf = (rows: string[]) =>
  [rows[0], rows.at(-1)].map((one) => code(/--[\w-]+/.exec(one)[0])).join(" to ");
const code = (text: unknown) => `\`${text}\``;

/** Help is plain text, so what Markdown would take for markup is escaped, outside code. */
const prose = (text: string) =>
  text.replace(/`[^`]*`|[<*]/g, (found) => (found.length > 1 ? found : `\\${found}`));
const row = (name: string, meaning: string) =>
  `| ${[name, prose(meaning)].map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
const table = (heading: string, rows: string[]) =>
  rows.length > 0 && [`| ${heading} | Meaning |`, "| --- | --- |", ...rows].join("\n");

function usageOf(argument: Argument): string {
  const name = `${argument.name()}${argument.variadic ? "..." : ""}`;
  return argument.required ? `<${name}>` : `[${name}]`;
}

function meaningOf({ description, argChoices, defaultValue }: Argument | Option, ...more: unknown[]): string {
  const facts = [
    argChoices && `one of ${argChoices.map(code).join(", ")}`,
    defaultValue !== undefined && `default: ${JSON.stringify(defaultValue)}`,
    ...more,
  ].filter(Boolean);
  return [description, facts.length > 0 && `(${facts.join("; ")})`].filter(Boolean).join(" ");
}

const argumentRow = (argument: Argument) => row(code(usageOf(argument)), meaningOf(argument));

function optionRow(option: Option, command: Command): string {
  const rivals = command.options.filter((other) => option.conflictsWith.includes(other.attributeName()));
  const facts = [
    option.mandatory && "required",
    option.envVar && `or ${code(option.envVar)}`,
    rivals.length > 0 && `not with ${rivals.map(({ long }) => code(long)).join(", ")}`,
    option.hidden && "accepted, but not shown by `--help`",
  ];
  return row(code(option.flags), meaningOf(option, ...facts));
}
