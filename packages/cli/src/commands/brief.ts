import type { Command } from "commander";
import { removeBrief, writeBrief } from "../operations/brief.ts";
import { openProject } from "../operations/project.ts";
import { example, type SharedFlags } from "../terminal/flags.ts";
import { show } from "../terminal/output.ts";

export function declare(program: Command): void {
  program
    .command("brief")
    .description("Write .claude/loop.md, so that each fire runs one pass. Anyone else's file is left alone.")
    .argument("<name>", "the watch")
    .option("--remove", "remove this watch's brief")
    .addHelpText("after", example("watchctl brief deploy"))
    .action((name: string, flags: SharedFlags & { remove?: boolean }) =>
      (flags.remove ? remove : write)(name, flags),
    );
}

async function write(name: string, flags: SharedFlags): Promise<void> {
  const storeFlag = flags.database ? ` --store ${flags.database.spec}` : "";
  await show(
    flags,
    await writeBrief(openProject(flags), name, storeFlag),
    ({ path }) => `Wrote ${path}. Check the scheduler with: watchctl preflight ${name} --cron${storeFlag}`,
  );
}

async function remove(name: string, flags: SharedFlags): Promise<void> {
  await show(flags, removeBrief(openProject(flags), name), ({ path, removed }) =>
    removed ? `Removed ${path}.` : `There is no ${path}.`,
  );
}
