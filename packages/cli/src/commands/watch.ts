import { type Measured, orThrow, WatchError } from "@watch/core";
import { count, hideIn, oneLine, parseTime, secretHider } from "@watch/core/internal";
import { changeText, type Judgment, type WatchForLine, watchFor } from "@watch/probe";
import { celPredicate } from "@watch/probe/patterns";
import { probeFromJson } from "@watch/runtime/node/internal";
import type { Command } from "commander";
import { openProject } from "../operations/project.ts";
import { redactProbe } from "../operations/redact-probe.ts";
import { addCadenceFlags, type CadenceFlags, everyFrom } from "../terminal/cadence-flags.ts";
import { exitWith, REFUSED } from "../terminal/exit-status.ts";
import { duration, example, type SharedFlags, wholeNumber } from "../terminal/flags.ts";
import { show, warn } from "../terminal/output.ts";
import { addProbeFlags, type ProbeFlags, requireProbe } from "../terminal/probe-flags.ts";
import { interruption } from "../terminal/signals.ts";

interface Flags extends SharedFlags, ProbeFlags, CadenceFlags {
  anomaly: string;
  severity?: string;
  ticks?: number;
  stop?: string;
  staleAfter?: string;
  time?: string;
}

export function declare(program: Command): void {
  addCadenceFlags(addProbeFlags(program.command("watch")), "2s")
    .description(
      "Judge each tick as error, stale, anomalous or normal. Exit 1 if any was anomalous or an error.",
    )
    .requiredOption("--anomaly <cel>", "what is wrong, over text, json, exit, status and previous")
    .option("--severity <word>", "what to call an anomaly (default: warning)")
    .option("--ticks <n>", "end after this many ticks; the first read is not one", wholeNumber)
    .option("--stop <cel>", "end once this holds")
    .option("--stale-after <duration>", "a sample this old is stale", duration)
    .option("--time <cel>", "with --stale-after: the sample's own time, such as json.updated")
    .addHelpText("after", example("watchctl watch --file queue.json --anomaly 'json.depth > 100' --ticks 60"))
    .action(run);
}

async function run(flags: Flags): Promise<void> {
  const { anomaly, severity, ticks, stop, staleAfter, time } = flags;
  const check = requireProbe(flags);
  const every = everyFrom(flags);
  const { dir } = openProject(flags);
  const { signal } = interruption();
  if (ticks === undefined && stop === undefined)
    throw new WatchError("usage", "A watch needs an end. Add --ticks N or --stop CEL.");
  if (time !== undefined && staleAfter === undefined)
    throw new WatchError("usage", "--time says how old a sample is. Add --stale-after D.");

  const lines = watchFor(redactProbe(await probeFromJson(check), check), {
    anomaly: compile("--anomaly", anomaly),
    stop: stop === undefined ? undefined : compile("--stop", stop),
    sampledAt: time === undefined ? undefined : timeOf(time),
    every,
    severity,
    ticks,
    staleAfter,
    dir,
    signal,
  });
  const hide = secretHider();
  for await (const line of lines) {
    if (line.event === "warning") warn(`warning: ${line.message}`);
    else await show(flags, hideIn(line, hide, ["event", "judgment"]), inWords);
    if (line.event === "summary" && line.anomalies + line.errors > 0) exitWith(REFUSED);
  }
}

function compile(flag: string, source: string) {
  return orThrow(
    celPredicate(source).mapErr(({ code, message }) => new WatchError(code, `${flag}: ${message}`)),
  );
}

function timeOf(source: string): (sample: Measured) => number {
  const evaluate = compile("--time", source);
  return (sample) => orThrow(parseTime(String(evaluate(sample, undefined))));
}

function inWords(line: Exclude<WatchForLine, { event: "warning" }>): string {
  if (line.event === "tick")
    return `${line.judgment.toUpperCase()} ${line.at} ${oneLine(line.address, 100)}: ${detailOf(line)}`;
  const { ticks, anomalies, errors, stale } = line;
  return `${count(ticks, "tick")}: ${count(anomalies, "anomaly", "anomalies")}, ${count(errors, "error")}, ${stale} stale.`;
}

function detailOf(tick: Judgment): string {
  if (tick.judgment === "error") return oneLine(tick.error, 350);
  if (tick.judgment === "stale") return tick.reason;
  const change = tick.change ? changeText(tick.change) : "no change";
  return tick.judgment === "anomalous" ? `${change} (${oneLine(tick.severity, 40)})` : change;
}
