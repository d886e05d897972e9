import { orThrow } from "@watch/core";
import { triggerWatch } from "@watch/runtime";
import type { Command } from "commander";
import { openWatch } from "../operations/project.ts";
import { example, type SharedFlags } from "../terminal/flags.ts";
import { show } from "../terminal/output.ts";

export function declare(program: Command): void {
  program
    .command("trigger")
    .description("Have a watch poll now, or when it next runs. It wakes only if there is news.")
    .argument("<name>", "the watch")
    .addHelpText("after", example("watchctl trigger deploy"))
    .action(async (name: string, flags: SharedFlags) => {
      orThrow(await triggerWatch(name, await openWatch(flags, name)));
      await show(flags, { triggered: name }, () => `A poll of ${name} is due now.`);
    });
}
