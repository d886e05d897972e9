import { runbookPage } from "@watch/runtime";
import type { Command } from "commander";
import { openProject, requireRunbook } from "../operations/project.ts";
import { example, type SharedFlags } from "../terminal/flags.ts";
import { show } from "../terminal/output.ts";

export function declare(program: Command): void {
  program
    .command("page")
    .description(
      "Print a runbook as Markdown: what a pass checks, in what order, and what each result means.",
    )
    .argument("<name>", "the watch")
    .addHelpText("after", example("watchctl page deploy > RUNBOOK.md"))
    .action(async (name: string, flags: SharedFlags) => {
      const page = runbookPage(await requireRunbook(openProject(flags), name));
      await show(flags, { page }, () => page.trimEnd());
    });
}
