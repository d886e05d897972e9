import { WatchError } from "@watch/core";
import { oneLine } from "@watch/core/internal";
import type { Command } from "commander";
import { type CommandIntervention, intervene } from "../operations/intervene.ts";
import { openProject } from "../operations/project.ts";
import { exitWith, REFUSED } from "../terminal/exit-status.ts";
import { duration, example, ownFlags, repeated, type SharedFlags, wholeNumber } from "../terminal/flags.ts";
import { show } from "../terminal/output.ts";
import { interruption } from "../terminal/signals.ts";

type Flags = SharedFlags & Omit<CommandIntervention, "command">;

export function declare(program: Command): void {
  program
    .command("intervene")
    .summary("run a command, unless the ledger forbids it")
    .description(
      "Run a command as an intervention, with no shell. Its output goes to stderr. It exits 0 only for done and already-done.",
    )
    .usage("<name> --action <action> [options] -- <command...>")
    .argument("<name>", "the watch")
    .argument("<command...>", "the program and its arguments, after --")
    .requiredOption("--action <action>", "what it does, as a prohibition would name it")
    .option("--subject <subject>", "what it is done to")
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
      example("watchctl intervene deploy --action rollback --limit 1 --per 6h -- ./rollback.sh"),
    )
    .action(async (name: string, command: string[], flags: Flags) => {
      const given = ownFlags(flags);
      if ((given.limit === undefined) !== (given.per === undefined))
        throw new WatchError("usage", "--limit and --per go together, such as --limit 1 --per 6h.");
      const { signal } = interruption();
      const result = await intervene(openProject(flags), name, { ...given, command }, { signal });
      if (result.outcome !== "done" && result.outcome !== "already-done") exitWith(REFUSED);
      await show(flags, result, ({ outcome, reason, by }) => {
        const remedy = by === "one-way-door" ? " Use --afterwards or --approved-by." : "";
        return `${outcome}: ${oneLine(reason)}${remedy}`;
      });
    });
}
