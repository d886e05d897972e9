import { orThrow } from "@watch/core";
import { markImprovement } from "@watch/runtime/measuring";
import type { Command } from "commander";
import { openWatch } from "../operations/project.ts";
import { example, type SharedFlags } from "../terminal/flags.ts";
import { show } from "../terminal/output.ts";

export function declare(program: Command): void {
  program
    .command("improve")
    .description(
      "Ask an operating state's critic for a proposal about one reply. The agent never sees the note.",
    )
    .argument("<name>", "the watch")
    .requiredOption("--ask <id>", "the ask that was replied to")
    .requiredOption("--note <text>", "what should be better")
    .option("--by <who>", "who says so", "operator")
    .addHelpText("after", example("watchctl improve support --ask a17 --note 'Greet first.'"))
    .action(async (name: string, flags: SharedFlags & { ask: string; note: string; by: string }) => {
      const { ask, note, by } = flags;
      const marked = await markImprovement(name, { ask, note, by }, await openWatch(flags, name));
      await show(flags, orThrow(marked), ({ marker }) => `Marked as ${marker}.`);
    });
}
