import type { Distilled, Lesson } from "@watch/core";
import { byteLength, count, oneLine, printable, typedValue } from "@watch/core/internal";
import { type Command, Option } from "commander";
import {
  distilLessons,
  exportText,
  findFaults,
  importFile,
  ledgerPrompt,
  pruneRetired,
  retireLine,
  showLedger,
} from "../operations/ledger.ts";
import {
  type Admitted,
  addLine,
  isMalformed,
  type OfferedLine,
  type Refused,
} from "../operations/ledger-add.ts";
import { openProject } from "../operations/project.ts";
import { exitWith, REFUSED, USAGE } from "../terminal/exit-status.ts";
import { example, ownFlags, pairs, repeated, type SharedFlags, wholeNumber } from "../terminal/flags.ts";
import { print, show, warn } from "../terminal/output.ts";

export function declare(program: Command): void {
  const ledger = program
    .command("ledger")
    .description("Read and edit a watch's ledger. It needs no runbook, and is safe beside a running watch.")
    .addHelpText(
      "after",
      example(
        "watchctl ledger add deploy --class trap --key cache-warm --text 'Warming the cache does not help.'",
        "watchctl ledger show deploy",
      ),
    );
  declareAdd(ledger);
  declareShow(ledger);
  declareRetire(ledger);
  declarePrompt(ledger);
  declareExport(ledger);
  declareImport(ledger);
  declareLint(ledger);
  declarePrune(ledger);
  declareDistil(ledger);
}

type AddFlags = Omit<OfferedLine, "fields" | "commands" | "unless"> &
  SharedFlags & { field?: Record<string, string>; command?: string[]; unlessApproved?: true };

const question = (flag: string, words: string) =>
  new Option(`${flag} <answer>`, words).choices(["yes", "no", "unsure"]);

function declareAdd(ledger: Command): void {
  ledger
    .command("add")
    .summary("offer a line, or supersede the one with its key")
    .description("Offer a line to the ledger, creating it if need be. A refusal exits 1 and changes nothing.")
    .argument("<name>", "the watch")
    .requiredOption("--key <key>", "names the fact; a later line with this key supersedes it")
    .requiredOption("--text <text>", "the fact")
    .option("--class <class>", "prohibition, trap, mechanism, directive, board, pass, or one of the rule set")
    .addOption(question("--member", "is it really one of that class?"))
    .addOption(question("--need", "does a successor with no context need it to resume?"))
    .option("--narrative", "it argues, or is about your own reasoning")
    .option("--kind <kind>", "standing or situational, for a line of no class")
    .option("--rederive <command>", "how to check a situational line again; never run")
    .option("--evidence <time>", "when it was seen to be true (default: now)")
    .option("--while <condition>", "the condition under which it binds")
    .option("--forbids <action>", "an action that it refuses; repeat for more", repeated)
    .option("--command <pattern...>", "a command that it refuses, in quotes, such as 'kubectl delete'")
    .option("--unless-approved", "ask the operator instead of refusing; a yes lets one call past")
    .option("--cites <file>", "the document behind it, as a path from the project's folder")
    .option("--source <who>", "whose word it stands on (default: operator)")
    .option("--by <who>", "on whose word this is written; rewriting an exempt line takes its source's")
    .option("--about <subject>", "plan or instrument: where it goes if it is refused")
    .option("--field <name=value>", "a field of its class; repeat for more", pairs)
    .option("--withdrawal", "the line there now was wrong, so older evidence may replace it")
    .addHelpText(
      "after",
      example(
        "watchctl ledger add deploy --class prohibition --key no-rollback --text 'Do not roll back.' --forbids rollback",
        "watchctl ledger add deploy --class prohibition --key keep-data --text 'Ask before deleting data.' --command 'rm data' --unless-approved",
        "watchctl ledger add deploy --class pass --key stuck --text 'Build stuck' --field did=Retried --field meant='Runner was full'",
      ),
    )
    .action(async (name: string, flags: AddFlags) => {
      const result = await addLine(openProject(flags), name, lineFrom(flags));
      if (!flags.json) for (const warning of result.warnings) warn(`warning: ${warning}`);
      if (result.admitted) return show(flags, result, admittedInWords);

      const refused = { ...result, remedy: inFlags(result.remedy) };
      const malformed = isMalformed(refused);
      exitWith(malformed ? USAGE : REFUSED);
      if (malformed) warn(`error: ${refused.reason} ${refused.remedy}`.trim());
      if (flags.json || !malformed) await show(flags, refused, refusedInWords);
    });
}

function lineFrom(flags: AddFlags): OfferedLine {
  const { field, command, unlessApproved, ...rest } = ownFlags(flags);
  const line: OfferedLine = {
    ...rest,
    ...(command && { commands: command }),
    ...(unlessApproved && { unless: "approved" }),
  };
  if (!field) return line;
  const fields = Object.entries(field).map(([name, text]) => [name, typedValue(text)] as const);
  return { ...line, fields: Object.fromEntries(fields) };
}

const EFFECTS = {
  added: "Added",
  superseded: "Superseded",
  refreshed: "Refreshed",
  unchanged: "Already had",
};

function admittedInWords({ effect, key, kind, class: lineClass, reason }: Admitted): string {
  return `${EFFECTS[effect]} ${key} (${kind}, ${lineClass}). ${reason}`;
}

function refusedInWords({ key, line, reason, remedy, destination }: Refused): string {
  return [
    `Refused ${key}: ${oneLine(line.text)}`,
    `${reason} ${remedy}`,
    destination === "dropped" ? "It was dropped." : `It was sent to: ${destination}.`,
  ].join("\n");
}

function declareShow(ledger: Command): void {
  ledger
    .command("show")
    .summary("read the ledger, exempt lines first")
    .description("Read the ledger, exempt lines first. It exits 1 if one of those does not fit.")
    .argument("<name>", "the watch")
    .option("--max-bytes <n>", "show only the lines whose Markdown fits in this many bytes", wholeNumber)
    .addHelpText("after", example("watchctl ledger show deploy --max-bytes 8000"))
    .action(async (name: string, flags: SharedFlags & { maxBytes?: number }) => {
      const { maxBytes = Number.POSITIVE_INFINITY } = flags;
      const { markdown, ...shown } = await showLedger(openProject(flags), name, { maxBytes });
      if (!shown.safeToAct) exitWith(REFUSED);
      if (flags.json) return print(JSON.stringify(shown));
      const text = printable(markdown.trimEnd());
      if (text !== "" && byteLength(text) < maxBytes) return print(text);
      warn(
        `${shown.safeToAct ? "" : "UNSAFE TO ACT: "}Nothing fits in ${maxBytes} bytes. Raise --max-bytes.`,
      );
    });
}

function declarePrompt(ledger: Command): void {
  ledger
    .command("prompt")
    .summary("print the prompt for a later wake")
    .description("Print the prompt to arm for a later wake: the prohibitions, and where the ledger is.")
    .argument("<name>", "the watch")
    .addHelpText("after", example("watchctl ledger prompt deploy"))
    .action(async (name: string, flags: SharedFlags) => {
      await show(flags, await ledgerPrompt(openProject(flags), name), ({ prompt }) => prompt);
    });
}

const EXAMPLE = example(
  "watchctl ledger export deploy > ledger.md",
  "watchctl ledger import deploy ledger.md --by operator",
);

function declareExport(ledger: Command): void {
  ledger
    .command("export")
    .summary("print the ledger's exact text, to edit by hand")
    .description(
      "Print the ledger's exact text. The store notes what was exported, so that an import can tell what is new.",
    )
    .argument("<name>", "the watch")
    .addHelpText("after", EXAMPLE)
    .action(async (name: string, flags: SharedFlags) => {
      const text = await exportText(openProject(flags), name);
      if (flags.json) return print(JSON.stringify({ text }));
      const { stdout } = process;
      await new Promise<void>((resolve, reject) => {
        stdout.write(stdout.isTTY ? printable(text) : text, (error) => (error ? reject(error) : resolve()));
      });
    });
}

function declareImport(ledger: Command): void {
  ledger
    .command("import")
    .summary("replace the ledger with an edited export")
    .description(
      "Replace the ledger, and retire the lines that the file removes or rewrites. It exits 1 if that would undo a change made since the export.",
    )
    .argument("<name>", "the watch")
    .argument("<file>", "the edited export")
    .requiredOption("--by <who>", "on whose word")
    .addHelpText("after", EXAMPLE)
    .action(async (name: string, file: string, flags: SharedFlags & { by: string }) => {
      const result = await importFile(openProject(flags), name, { file, by: flags.by });
      await show(
        flags,
        result,
        ({ retired }) =>
          `Imported the ledger of ${name}.${retired.length > 0 ? ` Retired: ${retired.join(", ")}.` : ""}`,
      );
    });
}

function declareRetire(ledger: Command): void {
  ledger
    .command("retire")
    .summary("take a line out")
    .description("Move a line to retired.md. An exempt line goes only on its source's word.")
    .argument("<name>", "the watch")
    .argument("<key>", "the line's key")
    .option("--by <who>", "on whose word")
    .addHelpText("after", example("watchctl ledger retire deploy no-rollback --by operator"))
    .action(async (name: string, key: string, flags: SharedFlags & { by?: string }) => {
      const result = await retireLine(openProject(flags), name, { key, by: flags.by });
      if (result.retired) return show(flags, result, () => `Retired ${key}.`);
      exitWith(REFUSED);
      await show(flags, { ...result, reason: inFlags(result.reason) }, ({ reason }) => `Refused. ${reason}`);
    });
}

function declareLint(ledger: Command): void {
  ledger
    .command("lint")
    .summary("check a ledger that was edited by hand")
    .description("List what is wrong in the ledger, with each fix. It exits 1 if it finds anything.")
    .argument("<name>", "the watch")
    .addHelpText("after", example("watchctl ledger lint deploy"))
    .action(async (name: string, flags: SharedFlags) => {
      const result = await findFaults(openProject(flags), name);
      if (result.findings.length > 0) exitWith(REFUSED);
      await show(flags, result, ({ path, findings }) =>
        findings.length === 0
          ? `Nothing is wrong in ${path}.`
          : findings.map(({ line, message }) => `${path}:${line}: ${oneLine(message)}`).join("\n"),
      );
    });
}

function declarePrune(ledger: Command): void {
  ledger
    .command("prune")
    .summary("move retired lines to the archive")
    .description("Move retired lines to the archive. They are let go only once they have been read back.")
    .argument("<name>", "the watch")
    .addHelpText("after", example("watchctl ledger prune deploy"))
    .action(async (name: string, flags: SharedFlags) => {
      await show(flags, await pruneRetired(openProject(flags), name), ({ pruned, archives }) =>
        pruned === 0
          ? "There is nothing to prune."
          : Object.entries(archives)
              .map(([file, lines]) => `Moved ${count(lines, "retired line")} to ${file}.`)
              .join("\n"),
      );
    });
}

function declareDistil(ledger: Command): void {
  ledger
    .command("distil")
    .summary("list what the watch has taught")
    .description("Sort the pass records, archived ones too, into lessons. It only reads.")
    .argument("<name>", "the watch")
    .addHelpText("after", example("watchctl ledger distil deploy"))
    .action(async (name: string, flags: SharedFlags) => {
      await show(flags, await distilLessons(openProject(flags), name), lessonsInWords);
    });
}

function lessonsInWords({ system, agent, unsorted }: Distilled): string {
  const lists = [
    ["What the watched system should do for itself:", system],
    ["What the agent should stop doing:", agent],
    ["Unsorted:", unsorted],
  ] as const;
  const written = lists
    .filter(([, lessons]) => lessons.length > 0)
    .map(([title, lessons]) => [title, ...lessons.map(bullet)].join("\n"));
  return written.join("\n\n") || "There are no pass records yet.";
}

function bullet({ condition, did, meant, times }: Lesson): string {
  const repeats = times > 1 ? ` (${times} times)` : "";
  return `- ${oneLine(condition)}${repeats}\n  did: ${oneLine(did)}\n  meant: ${oneLine(meant)}`;
}

/** The library names an answer as an option, such as `need: yes`. Here it is a flag. */
const FLAGS: [RegExp, string][] = [
  [/\banswer (need|member): yes/, "add --$1 yes"],
  [/\bwith narrative: false/, "without --narrative"],
  [/\bsay withdrawal: true/, "add --withdrawal"],
  [/\bgive by: ([\w@./-]+)\.$/, "add --by $1."],
  [/\bgive by: (.+)\.$/s, 'add --by "$1".'],
  [/\bGive rederive:/, "Add --rederive with"],
  [/\bleave evidence out/, "leave --evidence out"],
];

/** A remedy in the words of the command line. */
function inFlags(remedy: string): string {
  return FLAGS.reduce((text, [option, flag]) => text.replace(option, flag), remedy);
}
