import type { Distilled, Lesson } from "@watch/core";
import { count, oneLine } from "@watch/core/internal";
import type { Command } from "commander";
import { distilLessons, findFaults, pruneRetired, retireLine } from "../operations/ledger.ts";
import { openProject } from "../operations/project.ts";
import { exitWith, REFUSED } from "../terminal/exit-status.ts";
import { example, type SharedFlags } from "../terminal/flags.ts";
import { show } from "../terminal/output.ts";
import { inFlags } from "./ledger-remedy.ts";

export function declareRetire(ledger: Command): void {
  ledger
    .command("retire")
    .summary("take a line out")
    .description("Move a line to retired.md. An exempt line goes only on its source's word.")
    .argument("<name>", "the watch")
    .argument("<key>", "the line's key")
    .option("--by <who>", "on whose word")
    .addHelpText("after", example("watchctl ledger retire deploy no-rollback --by operator"))
    .action(async (name: string, key: string, flags: SharedFlags & { by?: string }) => {
      const result = await retireLine(openProject(flags), name, { key, by: flags.by });
      if (result.retired) return show(flags, result, () => `Retired ${key}.`);
      exitWith(REFUSED);
      await show(flags, { ...result, reason: inFlags(result.reason) }, ({ reason }) => `Refused. ${reason}`);
    });
}

export function declareLint(ledger: Command): void {
  ledger
    .command("lint")
    .summary("check a ledger that was edited by hand")
    .description("List what is wrong in the ledger, with each fix. It exits 1 if it finds anything.")
    .argument("<name>", "the watch")
    .addHelpText("after", example("watchctl ledger lint deploy"))
    .action(async (name: string, flags: SharedFlags) => {
      const result = await findFaults(openProject(flags), name);
      if (result.findings.length > 0) exitWith(REFUSED);
      await show(flags, result, ({ path, findings }) =>
        findings.length === 0
          ? `Nothing is wrong in ${path}.`
          : findings.map(({ line, message }) => `${path}:${line}: ${oneLine(message)}`).join("\n"),
      );
    });
}

export function declarePrune(ledger: Command): void {
  ledger
    .command("prune")
    .summary("move retired lines to the archive")
    .description("Move retired lines to the archive. They are let go only once they have been read back.")
    .argument("<name>", "the watch")
    .addHelpText("after", example("watchctl ledger prune deploy"))
    .action(async (name: string, flags: SharedFlags) => {
      await show(flags, await pruneRetired(openProject(flags), name), ({ pruned, archives }) =>
        pruned === 0
          ? "There is nothing to prune."
          : Object.entries(archives)
              .map(([file, lines]) => `Moved ${count(lines, "retired line")} to ${file}.`)
              .join("\n"),
      );
    });
}

export function declareDistil(ledger: Command): void {
  ledger
    .command("distil")
    .summary("list what the watch has taught")
    .description("Sort the pass records, archived ones too, into lessons. It only reads.")
    .argument("<name>", "the watch")
    .addHelpText("after", example("watchctl ledger distil deploy"))
    .action(async (name: string, flags: SharedFlags) => {
      await show(flags, await distilLessons(openProject(flags), name), lessonsInWords);
    });
}

function lessonsInWords({ system, agent, unsorted }: Distilled): string {
  const lists = [
    ["What the watched system should do for itself:", system],
    ["What the agent should stop doing:", agent],
    ["Unsorted:", unsorted],
  ] as const;
  const written = lists
    .filter(([, lessons]) => lessons.length > 0)
    .map(([title, lessons]) => [title, ...lessons.map(bullet)].join("\n"));
  return written.join("\n\n") || "There are no pass records yet.";
}

function bullet({ condition, did, meant, times }: Lesson): string {
  const repeats = times > 1 ? ` (${times} times)` : "";
  return `- ${oneLine(condition)}${repeats}\n  did: ${oneLine(did)}\n  meant: ${oneLine(meant)}`;
}
