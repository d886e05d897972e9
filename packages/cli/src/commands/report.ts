import { orThrow } from "@watch/core";
import { count, oneLine } from "@watch/core/internal";
import { wakeText } from "@watch/probe";
import { type Report, readReport } from "@watch/runtime";
import type { Command } from "commander";
import { openWatch } from "../operations/project.ts";
import { duration, example, type SharedFlags } from "../terminal/flags.ts";
import { section, show } from "../terminal/output.ts";

const MAX_ROWS = 50;

export function declare(program: Command): void {
  program
    .command("report")
    .description(
      "List wakes, repeats, interventions, pings, gaps and failures from the journal. It only reads.",
    )
    .argument("<name>", "the watch")
    .option("--since <duration>", "how far back to look (default: 24h)", duration)
    .addHelpText("after", example("watchctl report deploy --since 12h"))
    .action(async (name: string, flags: SharedFlags & { since?: string }) => {
      const project = await openWatch(flags, name);
      await show(flags, orThrow(await readReport({ name }, { ...project, since: flags.since })), inWords);
    });
}

function inWords(found: Report): string {
  const { watch, since, passes, wakes } = found;
  const suppressed = (row: Report["repeats"][number]) =>
    `${row.check}: ${oneLine(row.state ?? "cannot measure", 200) || "(empty)"} ${when(row)}`;
  const because = (reason: string | null) => (reason ? `: ${reason}` : "");
  const sections = {
    Wakes: wakes.map(wakeText),
    Repeats: found.repeats.map(suppressed),
    Held: found.held.map(suppressed),
    Interventions: found.interventions.map(
      ({ at, what, outcome, reason }) => `${what} (${at}) ${outcome}${because(reason)}`,
    ),
    Refusals: found.refusals.map((row) => `${row.what} ${when(row)}: ${row.reason}`),
    Pings: found.pings.map(({ at, id, key, type, text }) => `${type} ${key} (${id}, ${at}): ${text}`),
    Deliveries: found.deliveries.map(
      ({ at, id, sink, delivered, reason }) =>
        `${id} ${delivered ? "reached" : "did not reach"} ${sink} (${at})${because(reason)}`,
    ),
    Gaps: found.gaps.map(({ from, to, missed }) => `${from} to ${to}: ${count(missed, "poll")} missed`),
    Failures: found.failures.map((row) => `${row.event} ${row.what} ${when(row)}: ${row.error}`),
  };
  return [
    `${watch} since ${since}: ${count(wakes.length, "wake")}, ${count(passes.all, "pass", "passes")} (${passes.quiet} quiet).`,
    ...Object.entries(sections).flatMap(([title, rows]) => section(`${title}:`, latest(rows))),
  ].join("\n");
}

function when({ times, first, last }: { times: number; first: string; last: string }): string {
  return times === 1 ? `(${last})` : `(${count(times, "time")}, ${first} to ${last})`;
}

function latest(rows: readonly string[]): string[] {
  const shown = rows.slice(-MAX_ROWS).map((row) => oneLine(row, 600));
  return rows.length > MAX_ROWS ? [`(${rows.length - MAX_ROWS} earlier; --json has all)`, ...shown] : shown;
}
