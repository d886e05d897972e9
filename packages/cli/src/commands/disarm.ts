import { WatchError } from "@watch/core";
import type { Command } from "commander";
import { disarm } from "../operations/disarm.ts";
import { openProject } from "../operations/project.ts";
import { example, type SharedFlags } from "../terminal/flags.ts";
import { show } from "../terminal/output.ts";

export function declare(program: Command): void {
  program
    .command("disarm")
    .description("Stop a watch for good, even while it runs. Its runbook, ledger and archive stay.")
    .argument("[name]", "the watch")
    .option("--all", "every watch")
    .addHelpText("after", example("watchctl disarm deploy"))
    .action(async (name: string | undefined, flags: SharedFlags & { all?: boolean }) => {
      if ((name === undefined) !== Boolean(flags.all))
        throw new WatchError("usage", "Give either a watch's name or --all.");
      await show(flags, await disarm(openProject(flags), name), ({ disarmed }) =>
        disarmed.length === 0 ? "Nothing was armed." : `Disarmed ${disarmed.join(", ")}.`,
      );
    });
}
