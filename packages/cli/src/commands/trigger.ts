import type { Command } from "commander";
import { openProject } from "../operations/project.ts";
import { trigger } from "../operations/trigger.ts";
import { example, type SharedFlags } from "../terminal/flags.ts";
import { show } from "../terminal/output.ts";

export function declare(program: Command): void {
  program
    .command("trigger")
    .summary("have a watch poll now")
    .description("Have a watch poll now, or when it next runs. It wakes only if there is news.")
    .argument("<name>", "the watch")
    .addHelpText("after", example("watchctl trigger deploy"))
    .action(async (name: string, flags: SharedFlags) => {
      await show(flags, await trigger(openProject(flags), name), () => `A poll of ${name} is due now.`);
    });
}
