import { WatchError } from "@watch/core";
import { count, own, parseTime } from "@watch/core/internal";
import type { Dimension, MeasureOptions } from "@watch/measure";
import { DIMENSIONS, EDGES } from "@watch/measure/internal";
import { type Command, InvalidArgumentError, Option } from "commander";
import { addEvidence, measureFile, measureWatch, type Scorecard, thumb } from "../operations/measure.ts";
import { openProject } from "../operations/project.ts";
import { exitWith, REFUSED } from "../terminal/exit-status.ts";
import { duration, example, repeated, type SharedFlags } from "../terminal/flags.ts";
import { print, show } from "../terminal/output.ts";
import { scorecardForPrometheus, scorecardInWords } from "../terminal/scorecard.ts";

type Latency = NonNullable<MeasureOptions["latency"]>;

interface Flags extends SharedFlags {
  evidence?: string;
  now?: number;
  by?: Dimension;
  world?: string;
  latency?: Latency;
  threshold?: string[];
  prometheus?: boolean;
  add?: string;
  thumb?: string;
  up?: boolean;
  down?: boolean;
}

const READING = ["evidence", "now", "by", "world", "latency", "threshold", "prometheus"];

export function declare(program: Command): void {
  program
    .command("measure")
    .description(
      "Show trust, recall, efficiency, experience and cost, for a watch or for a file of evidence. Exits 1 if a --threshold is red.",
    )
    .argument("[name]", "the watch")
    .option("--evidence <file>", "measure these JSON rows, and no watch; - is standard input")
    .option("--now <time>", "with --evidence: when the last day ends (default: now)", time)
    .addOption(new Option("--by <dimension>", "itemise the spend").choices(DIMENSIONS))
    .option("--world <name>", "measure one world alone")
    .option("--latency <agent:edge=duration>", "how long an agent may take on an edge; repeatable", latency)
    .option("--threshold <when>", "judge a threshold now, such as 'usd_today > 5'; repeatable", repeated)
    .addOption(new Option("--prometheus", "print Prometheus text").conflicts("json"))
    .addOption(
      new Option("--add <file>", "record a file's rows in the watch, all or none").conflicts(READING),
    )
    .addOption(
      new Option("--thumb <id>", "thumb a ping or an ask of the watch").conflicts([...READING, "add"]),
    )
    .addOption(new Option("--up", "with --thumb").conflicts("down"))
    .option("--down", "with --thumb")
    .addHelpText(
      "after",
      example(
        "watchctl measure deploy --by model",
        "watchctl measure --evidence rows.jsonl --threshold 'trust < 0.9'",
      ),
    )
    .action(async (name: string | undefined, flags: Flags) => {
      if ((flags.thumb !== undefined) !== Boolean(flags.up || flags.down))
        throw new WatchError("usage", "A thumb needs --thumb ID, with --up or --down.");
      if (name !== undefined && flags.add !== undefined) {
        const result = await addEvidence(openProject(flags), name, flags.add);
        return show(flags, result, ({ added }) => `Added ${count(added, "row")} to ${name}.`);
      }
      if (name !== undefined && flags.thumb !== undefined) {
        const result = await thumb(openProject(flags), name, flags.thumb, Boolean(flags.up));
        return show(flags, result, ({ id, up }) => `Recorded a thumb ${up ? "up" : "down"} for ${id}.`);
      }

      const card = await scorecard(name, flags);
      if (card.thresholds.some(({ state }) => state === "red")) exitWith(REFUSED);
      if (!flags.prometheus) return show(flags, card, scorecardInWords);
      const { world } = flags;
      const labels = { ...(name && { watch: name }), ...(world && flags.by !== "world" && { world }) };
      return print(scorecardForPrometheus(card, labels));
    });
}

function scorecard(name: string | undefined, flags: Flags): Promise<Scorecard> {
  const { evidence, now, by, world, latency, threshold: thresholds } = flags;
  const input = { now: now ?? Date.now(), by, world, latency, thresholds };
  if (name === undefined && evidence !== undefined) return measureFile(evidence, input);
  if (name === undefined || evidence !== undefined)
    throw new WatchError("usage", "Say what to measure: either a watch's name, or --evidence FILE.");
  if (now !== undefined)
    throw new WatchError("usage", "--now is for --evidence. A watch is measured as it stands, so remove it.");
  return measureWatch(openProject(flags), name, input);
}

function time(text: string): number {
  const parsed = parseTime(text);
  if (parsed.isErr()) throw new InvalidArgumentError(parsed.error.message);
  return parsed.value;
}

function latency(text: string, earlier: Latency = {}): Latency {
  const [, agent, word = "", limit = ""] = /^(.+):\s*(\w+)\s*=(.*)$/.exec(text) ?? [];
  const edge = EDGES.find((known) => known === word.toLowerCase());
  if (agent === undefined || edge === undefined)
    throw new InvalidArgumentError(`Write it like echo:chat=10s. The edges are ${EDGES.join(", ")}.`);
  return { ...earlier, [agent.trim()]: { ...own(earlier, agent.trim()), [edge]: duration(limit) } };
}
