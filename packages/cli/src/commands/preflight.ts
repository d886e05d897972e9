import { WatchError } from "@watch/core";
import { type Command, Option } from "commander";
import { isBlocked, type PreflightInput, preflight, UNNAMED } from "../operations/preflight.ts";
import { openProject } from "../operations/project.ts";
import { everyFrom } from "../terminal/cadence-flags.ts";
import { exitWith, REFUSED } from "../terminal/exit-status.ts";
import { findingLines } from "../terminal/findings.ts";
import { example, type SharedFlags, zeroOrMore } from "../terminal/flags.ts";
import { show } from "../terminal/output.ts";
import { hasProbe } from "../terminal/probe-flags.ts";
import { addRunbookFlags, type RunbookFlags, runbookFrom } from "../terminal/runbook-flags.ts";
import { interruption } from "../terminal/signals.ts";

interface Flags extends RunbookFlags, SharedFlags {
  cron?: boolean;
  prompt?: string;
  tasks?: number;
}

export function declare(program: Command): void {
  addRunbookFlags(program.command("preflight"))
    .description("Find a probe that would wake for noise, or stay silent through a failure. Writes nothing.")
    .argument("[name]", "the watch; with no probe flag, its runbook is tried")
    .option("--cron", "check the host's scheduler too")
    .option("--prompt <text>", "with --cron: what each fire will say")
    .option("--tasks <n>", "with --cron: how many tasks are scheduled already", zeroOrMore)
    // So that any `arm` line can be tried as it is.
    .addOption(new Option("--force").hideHelp())
    .addHelpText(
      "after",
      example("watchctl preflight --probe 'git status --short'", "watchctl preflight --cron --every 10m"),
    )
    .action(async (name: string | undefined, flags: Flags) => {
      const result = await preflight(openProject(flags), inputFrom(name, flags), interruption().signal);
      const blocked = isBlocked(result);
      if (blocked) exitWith(REFUSED);
      await show(flags, result, () =>
        [...findingLines(result), ...(blocked ? [] : ["Nothing blocks it."])].join("\n"),
      );
    });
}

function inputFrom(name: string | undefined, flags: Flags): PreflightInput {
  const { cron, prompt, tasks } = flags;
  if (!cron && (prompt ?? tasks) !== undefined)
    throw new WatchError("usage", "--prompt and --tasks are for a host's scheduler. Add --cron.");
  // With nothing to probe, --every is the scheduler's alone, and describes no runbook.
  const described =
    cron && !hasProbe(flags) && !flags.check ? { ...flags, every: undefined, zone: undefined } : flags;
  return {
    name,
    definition: runbookFrom(name ?? UNNAMED, described),
    cron: cron ? { every: everyFrom(flags), prompt, tasks } : undefined,
  };
}
