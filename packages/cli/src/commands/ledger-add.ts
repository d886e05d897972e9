import { oneLine, typedValue } from "@watch/core/internal";
import { type Command, Option } from "commander";
import {
  type Admitted,
  addLine,
  isMalformed,
  type OfferedLine,
  type Refused,
} from "../operations/ledger-add.ts";
import { openProject } from "../operations/project.ts";
import { exitWith, REFUSED, USAGE } from "../terminal/exit-status.ts";
import { example, ownFlags, pairs, repeated, type SharedFlags } from "../terminal/flags.ts";
import { show, warn } from "../terminal/output.ts";
import { inFlags } from "./ledger-remedy.ts";

type AddFlags = Omit<OfferedLine, "fields"> & SharedFlags & { field?: Record<string, string> };

const question = (flag: string, words: string) =>
  new Option(`${flag} <answer>`, words).choices(["yes", "no", "unsure"]);

export function declareAdd(ledger: Command): void {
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
  const { field, ...line } = ownFlags(flags);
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
