import { orThrow } from "@watch/core";
import { rest } from "@watch/runtime/measuring";
import type { Command } from "commander";
import { openWatch } from "../operations/project.ts";
import { example, type SharedFlags } from "../terminal/flags.ts";
import { show } from "../terminal/output.ts";

export function declare(program: Command): void {
  program
    .command("rest")
    .description(
      "Rest an intention or a threshold of an operating state. A built-in intention takes two parties.",
    )
    .argument("<name>", "the watch")
    .argument("<target>", "the intention or the threshold")
    .requiredOption("--by <who>", "who says so")
    .addHelpText("after", example("watchctl rest support experience --by support-lead"))
    .action(async (name: string, target: string, flags: SharedFlags & { by: string }) => {
      const asked = orThrow(await rest(name, target, { by: flags.by }, await openWatch(flags, name)));
      await show(flags, { target, rested: asked.at !== null, ...asked }, ({ rested }) =>
        rested
          ? `${target} is rested.`
          : `Noted. ${target} is built in, so it rests once a second party agrees.`,
      );
    });
}
