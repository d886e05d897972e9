import { orThrow, parseDuration } from "@watch/core";
import { count, oneLine } from "@watch/core/internal";
import { type Bounds, wakeText } from "@watch/probe";
import type { Command } from "commander";
import { type ReplayLine, type ReplaySummary, replay } from "../replay/replay.ts";
import { addBoundsFlags, boundsFrom, duration, example, type SharedFlags } from "../terminal/flags.ts";
import { print, show, statusLine } from "../terminal/output.ts";

const BATCH = 200;

interface Flags extends SharedFlags, Bounds {
  time?: string;
  state?: string;
  by?: string;
  every?: string;
}

export function declare(program: Command): void {
  const command = program
    .command("replay")
    .summary("try bounds on a recorded history")
    .description(
      "Run recorded polls through the real gate, and print what it would have done. Nothing is written.",
    )
    .argument("<trace>", 'CSV, or JSON Lines of {at, state} or {at, error}; "-" is stdin')
    .option("--time <column>", "the column that holds each row's time")
    .option("--state <column>", "the column that holds its state")
    .option("--by <column>", "make a watch of each value in this column")
    .option(
      "--every <duration>",
      "poll at this pace from first row to last, holding the last value",
      duration,
    );
  addBoundsFlags(command)
    .addHelpText(
      "after",
      example("watchctl replay uptime.csv --time time --state status --by site --every 2m --budget 4"),
    )
    .action(run);
}

async function run(trace: string, flags: Flags): Promise<void> {
  const progress = statusLine();
  const lines: string[] = [];
  const flush = async () => {
    progress.clear();
    if (lines.length > 0) await print(lines.splice(0).join("\n"));
  };
  const { time, state, by } = flags;
  const every = flags.every === undefined ? undefined : orThrow(parseDuration(flags.every));
  const onProgress = (fraction: number) => progress.set(`replaying: ${Math.floor(fraction * 100)}%`);

  const summary = await replay(
    trace,
    { bounds: boundsFrom(flags), time, state, by, every, onProgress },
    (line) =>
      lines.push(flags.json ? JSON.stringify(line) : lineInWords(line)) < BATCH ? undefined : flush(),
  );
  await flush();
  await show(flags, orThrow(summary), summaryInWords);
}

function lineInWords(line: ReplayLine): string {
  if (line.wake) return wakeText({ ...line, id: undefined });
  const head = `  ${line.event} ${oneLine(line.watch, 64)}:`;
  if (line.event === "poll-failed") return `${head} ${oneLine(line.error, 200)} (${line.at})`;
  const seen = line.event === "repeat" ? `, seen ${count(line.seen, "time")}` : "";
  const until = line.event === "baseline" ? "" : `, until ${line.until}`;
  return `${head} ${oneLine(line.state ?? "cannot measure", 200)}${seen}${until} (${line.at})`;
}

function summaryInWords({ polls, wakes, changes, repeats, held, wrongHours }: ReplaySummary): string {
  const tally = [
    count(polls, "poll"),
    count(changes, "change"),
    count(wakes, "wake"),
    count(repeats, "repeat"),
    `${held} held`,
  ];
  return `${tally.join(" · ")}\nThe told state was wrong for ${wrongHours.toFixed(1)} hours in all.`;
}
