import { statSync } from "node:fs";
import { orThrow, parseDuration } from "@watch/core";
import { count, oneLine } from "@watch/core/internal";
import { type Bounds, wakeText } from "@watch/probe";
import type { Command } from "commander";
import type { Lateness } from "../replay/lateness.ts";
import {
  type Compared,
  compare,
  type ReplayLine,
  type ReplaySummary,
  replay,
  type Source,
} from "../replay/replay.ts";
import { parseSetting, usualSettings } from "../replay/settings.ts";
import {
  addBoundsFlags,
  boundsFrom,
  duration,
  example,
  repeated,
  type SharedFlags,
} from "../terminal/flags.ts";
import { print, show, statusLine, table, warn } from "../terminal/output.ts";

const BATCH = 200;

interface Flags extends SharedFlags, Bounds {
  time?: string;
  state?: string;
  by?: string;
  every?: string;
  healthy?: string;
  compare?: boolean;
  try?: string[];
}

export function declare(program: Command): void {
  const command = program
    .command("replay")
    .description(
      "Run recorded polls through the real gate, and print what it would have done. Nothing is written.",
    )
    .argument(
      "<trace>",
      `CSV, JSON Lines of {at, state} or {at, error}, a journal, or a watch's name; "-" is stdin`,
    )
    .option("--time <column>", "the column that holds each row's time")
    .option("--state <column>", "the column that holds its state")
    .option("--by <column>", "make a watch of each value in this column")
    .option(
      "--every <duration>",
      "poll at this pace from first row to last, holding the last value",
      duration,
    )
    .option("--compare", "print a table of no gate, the backoff and several wake costs")
    .option("--try <setting>", "compare this instead, such as wake-cost=5m,settle=1h; repeatable", repeated)
    .option("--healthy <cel>", "which states are not outages (default: up, ok, green and the like)");
  addBoundsFlags(command)
    .addHelpText(
      "after",
      example(
        "watchctl replay uptime.csv --time time --state status --by site --every 2m --budget 4",
        "watchctl replay deploy --compare",
      ),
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
  const { time, state, by, healthy } = flags;
  const every = flags.every === undefined ? undefined : orThrow(parseDuration(flags.every));
  const onProgress = (fraction: number) => progress.set(`replaying: ${Math.floor(fraction * 100)}%`);
  const options = { time, state, by, every, healthy, onProgress, onWarning: warn };
  const bounds = boundsFrom(flags);
  const source = await sourceOf(trace, flags);

  if (flags.compare || flags.try) {
    const settings = flags.try?.map((text) => parseSetting(text, bounds)) ?? usualSettings(bounds);
    const compared = await compare(source, options, settings);
    progress.clear();
    return show(flags, { event: "comparison", settings: orThrow(compared) }, comparisonInWords);
  }

  const summary = await replay(source, { ...options, bounds }, (line) =>
    lines.push(flags.json ? JSON.stringify(line) : lineInWords(line)) < BATCH ? undefined : flush(),
  );
  await flush();
  await show(flags, orThrow(summary), summaryInWords);
}

/** A file comes before a watch of the same name. What is neither is left to be reported as a missing file. */
async function sourceOf(name: string, flags: Flags): Promise<Source> {
  if (!/^\w[\w.-]*$/.test(name) || statSync(name, { throwIfNoEntry: false })?.isDirectory() === false)
    return name;
  const { openProject, watchNames } = await import("../operations/project.ts");
  const project = openProject(flags);
  if (!(await watchNames(project)).includes(name)) return name;
  const { readJournal } = await import("@watch/runtime");
  return { name, journal: orThrow(await readJournal({ name }, project)) };
}

function comparisonInWords({ settings }: { settings: Compared[] }): string {
  const late = ({ meanLateMinutes: mean, maxLateMinutes: max }: Lateness) =>
    mean === null || max === null ? "-" : `${mean.toFixed(1)} min (worst ${Math.round(max)})`;
  const rows = settings.map(({ setting, wakes, wrongHours, outages, recoveries }) => [
    setting,
    wakes.toLocaleString("en-US"),
    wrongHours.toFixed(1),
    late(outages),
    late(recoveries),
  ]);
  const most = (side: "outages" | "recoveries") => Math.max(...settings.map((row) => row[side].count));
  const [outages, recoveries] = [most("outages"), most("recoveries")];
  return [
    table([["setting", "wakes", "wrong hours", "outages told late", "recoveries told late"], ...rows]),
    outages + recoveries === 0
      ? "No outage or recovery lasted an hour. If some did, say which states are good with --healthy."
      : `Lateness is the mean over ${count(outages, "outage")} and ${count(recoveries, "recovery", "recoveries")} that lasted an hour or more.`,
  ].join("\n");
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
