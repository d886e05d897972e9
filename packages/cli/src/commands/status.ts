import { formatAge } from "@watch/core/internal";
import type { Status } from "@watch/runtime";
import type { Command } from "commander";
import { openProject } from "../operations/project.ts";
import { status } from "../operations/status.ts";
import { exitWith, REFUSED } from "../terminal/exit-status.ts";
import { example, type SharedFlags } from "../terminal/flags.ts";
import { show, table } from "../terminal/output.ts";

export function declare(program: Command): void {
  program
    .command("status")
    .summary("say whether each watch is alive")
    .description("Say how each watch is doing. It only reads, and exits 1 if one is dead or overdue.")
    .argument("[name]", "one watch (default: all)")
    .addHelpText("after", example("watchctl status deploy --json"))
    .action(async (name: string | undefined, flags: SharedFlags) => {
      const result = await status(openProject(flags), name);
      if (result.watches.some(({ health }) => health === "dead" || health === "overdue")) exitWith(REFUSED);
      await show(flags, result, ({ watches }) => inWords(watches));
    });
}

function inWords(watches: readonly Status[]): string {
  if (watches.length === 0) return "No watch is armed. Arm one with: watchctl arm NAME --probe CMD";
  const rows = watches.map(({ name, health, polls, wakes, lastPoll }) => [
    name,
    health,
    String(polls),
    String(wakes),
    lastPoll === null ? "never" : formatAge(Date.parse(lastPoll), Date.now()),
  ]);
  return table([["WATCH", "HEALTH", "POLLS", "WAKES", "LAST POLL"], ...rows]);
}
