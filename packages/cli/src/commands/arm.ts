import type { Command } from "commander";
import { type Armed, arm } from "../operations/arm.ts";
import { cronNotes } from "../operations/crons.ts";
import { openProject } from "../operations/project.ts";
import type { Uptake } from "../operations/rearming.ts";
import { exitWith, REFUSED } from "../terminal/exit-status.ts";
import { findingLines } from "../terminal/findings.ts";
import { example, pairs, type SharedFlags } from "../terminal/flags.ts";
import { section, show } from "../terminal/output.ts";
import { addRunbookFlags, type RunbookFlags, runbookFrom } from "../terminal/runbook-flags.ts";
import { interruption } from "../terminal/signals.ts";

export function declare(program: Command): void {
  addRunbookFlags(program.command("arm"))
    .description(
      "Run the preflight, and write watches/NAME.watch.json. With no flags, reopen a watch that has ended.",
    )
    .argument("<name>", "the watch's name")
    .option("--param <name=value>", "for TEMPLATE.ID, a parameter of that instance; repeatable", pairs)
    .option("--force", "skip the preflight")
    .option("--agent", "have the plugin run it and wake the agent (default: when an agent arms it)")
    .option("--no-agent", "leave it to cron, or to `watchctl run`")
    .addHelpText(
      "after",
      example(
        "watchctl arm site --url https://example.com --healthy 'status == 200' --sink ntfy:NTFY_URL",
        "watchctl arm deploy --url https://ci.example.com/deploy --every 2m",
        "watchctl arm deploy --file deploy.state --action rollback=./rollback.sh --approval rollback",
        "watchctl arm repo.acme --param url=https://example.com/acme",
      ),
    )
    .action(
      async (
        name: string,
        flags: RunbookFlags &
          SharedFlags & { force?: boolean; agent?: boolean; param?: Record<string, string> },
      ) => {
        const { param: params, force, agent } = flags;
        const input = { name, definition: runbookFrom(name, flags), params, force, agent };
        const result = await arm(openProject(flags), input, interruption().signal);
        if (!result.armed) exitWith(REFUSED);
        const start = flags.database ? `fleet worker --store ${flags.database.spec}` : `run ${name}`;
        await show(flags, result, () =>
          [
            ...findingLines(result),
            ...cronNotes(result),
            ...section(
              "Dropped from the runbook that was there, since these flags write a whole one:",
              result.dropped ?? [],
            ),
            outcomeOf(name, result, start),
          ].join("\n"),
        );
      },
    );
}

const UPTAKE: Record<Uptake, string> = {
  "taken-up": "The process that runs it has taken this runbook up.",
  pending:
    "The process that runs it has not taken this runbook up yet. `watchctl run` does when its handler has finished; restart any other.",
  "not-taken-up":
    "The process that runs it has not taken this runbook up, and goes on with the one that it had. Restart that process.",
};

const FOLLOWED =
  "The watch plugin runs it and wakes the agent, so start nothing. Without the plugin, use `watchctl run --follow --agent`.";

function outcomeOf(name: string, { armed, runbook, running, followed }: Armed, start: string): string {
  if (!armed) return `${name} was not armed, and nothing was written. To arm it as it is, add --force.`;
  const next = followed ? FOLLOWED : `Start it with: watchctl ${start}`;
  return `Armed ${name} in ${runbook}. ${running ? UPTAKE[running] : next}`;
}
