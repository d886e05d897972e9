import { WatchError } from "@watch/core";
import { messageOf, oneLine } from "@watch/core/internal";
import { type Command, InvalidArgumentError } from "commander";
import { type CommandIntervention, type Intervened, intervene } from "../operations/intervene.ts";
import { openProject } from "../operations/project.ts";
import { exitWith, REFUSED } from "../terminal/exit-status.ts";
import { duration, example, ownFlags, repeated, type SharedFlags, wholeNumber } from "../terminal/flags.ts";
import { show } from "../terminal/output.ts";
import { interruption } from "../terminal/signals.ts";
import { troubleShower as listen } from "../terminal/trouble.ts";

type Flags = SharedFlags & Omit<CommandIntervention, "command">;

const PASS_IS_OVER = new Set<string | undefined>(["taken-over", "lease-expired", "no-pass"]);

export function declare(program: Command): void {
  program
    .command("intervene")
    .description(
      "Run an action that the runbook declares, or a command with no shell, as an intervention. Its output goes to stderr. It exits 0 only for done and already-done.",
    )
    .usage("<name> --action <action> [options] [-- <command...>]")
    .argument("<name>", "the watch")
    .argument("[command...]", "the program and its arguments, after -- (default: the declared action)")
    .requiredOption(
      "--action <action>",
      "a declared action, or what the command does, as a prohibition would name it",
    )
    .option("--subject <subject>", "what it is done to")
    .option("--input <json>", "data for a declared action", json)
    .option("--limit <n>", "the most runs of this action on this subject in any --per", wholeNumber)
    .option("--per <duration>", "the period of --limit", duration)
    .option("--again", "run it although it has already run for this wake")
    .option("--token <token>", "from pass begin; refuses if that pass is over")
    .option("--one-way", "it cannot be undone, as closing, deleting and killing never can")
    .option("--afterwards <text>", "for a one-way action: what will act on the thing afterwards")
    .option("--removes <text>", "what it takes away; repeat for more", repeated)
    .option("--approved-by <who>", "who approved an ending that is meant to be final")
    .option(
      "--affects <check>",
      "a check that should show its effect; repeat for more (default: all)",
      repeated,
    )
    .addHelpText(
      "after",
      example(
        "watchctl intervene deploy --action restart --subject api",
        "watchctl intervene deploy --action rollback --limit 1 --per 6h -- ./rollback.sh",
      ),
    )
    .action(async (name: string, words: string[], flags: Flags) => {
      const given = ownFlags(flags);
      if ((given.limit === undefined) !== (given.per === undefined))
        throw new WatchError("usage", "--limit and --per go together, such as --limit 1 --per 6h.");
      const { signal } = interruption();
      const command = words.length > 0 ? words : undefined;
      const result = await intervene(openProject(flags), name, { ...given, command }, { signal, listen });
      if (result.outcome !== "done" && result.outcome !== "already-done") exitWith(REFUSED);
      await show(flags, result, () => inWords(name, result, command === undefined, given.token));
    });
}

function json(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (thrown) {
    throw new InvalidArgumentError(`Give JSON, such as '{"version": "v2"}'. ${messageOf(thrown)}`);
  }
}

function inWords(name: string, result: Intervened, declared: boolean, token: string | undefined): string {
  const { outcome, reason, by, code, ping, warnings = [] } = result;
  const remedy = by === "one-way-door" && !declared ? " Use --afterwards or --approved-by." : "";
  return [
    `${outcome}: ${oneLine(reason)}${remedy}`,
    ...(code === "awaiting-approval" && ping
      ? [
          // Only an agent in a pass has a token, and it is not to be shown how to approve itself.
          ...(token
            ? []
            : [`The operator answers with: watchctl ping answer ${name} ${ping} --option yes (or no)`]),
          "The operator has been asked, so this is not final. If you are the agent, do not answer. End your pass and wait.",
        ]
      : []),
    ...warnings.map((warning) => `warning: ${oneLine(warning)}`),
    ...(token === undefined || PASS_IS_OVER.has(code)
      ? []
      : [
          `${outcome === "done" ? "Its outcome comes as the next wake. " : ""}End with: watchctl pass end ${name} --token ${token}`,
        ]),
  ].join("\n");
}
