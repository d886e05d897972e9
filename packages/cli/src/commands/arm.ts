import { oneLine } from "@watch/core/internal";
import type { Command } from "commander";
import { arm } from "../operations/arm.ts";
import { openProject } from "../operations/project.ts";
import { example, type SharedFlags } from "../terminal/flags.ts";
import { show } from "../terminal/output.ts";
import { addRunbookFlags, type RunbookFlags, runbookFrom } from "../terminal/runbook-flags.ts";

export function declare(program: Command): void {
  addRunbookFlags(program.command("arm"))
    .summary("write a runbook; starts nothing")
    .description(
      "Try a probe, and write watches/NAME.watch.json. With no flags, reopen a watch that has ended.",
    )
    .argument("<name>", "the watch's name")
    .option("--force", "do not try the probe first")
    .addHelpText("after", example("watchctl arm deploy --url https://ci.example.com/deploy --every 2m"))
    .action(async (name: string, flags: RunbookFlags & SharedFlags & { force?: boolean }) => {
      const result = await arm(openProject(flags), name, runbookFrom(name, flags), flags.force ?? false);
      await show(flags, result, ({ states, runbook }) =>
        [
          ...Object.entries(states).map(
            ([check, state]) => `${check} is now: ${oneLine(state, 200) || "(empty)"}`,
          ),
          `Armed ${name} in ${runbook}. Start it with: watchctl run ${name}`,
        ].join("\n"),
      );
    });
}
