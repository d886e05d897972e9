import { WatchError } from "@watch/core";
import { orThrow, toResult } from "@watch/core/internal";
import { wakeText } from "@watch/probe";
import { type Runbook, type RunOptions, startWatch, tick, type Wake } from "@watch/runtime";
import type { Command } from "commander";
import { openProject } from "../operations/project.ts";
import { selectRunbooks } from "../operations/select-runbooks.ts";
import { exitStatusOf, exitWith, REFUSED } from "../terminal/exit-status.ts";
import { duration, example, type SharedFlags } from "../terminal/flags.ts";
import { show, warn } from "../terminal/output.ts";
import { interruption } from "../terminal/signals.ts";
import { troubleShower } from "../terminal/trouble.ts";

interface Flags extends SharedFlags {
  once?: boolean;
  deadline?: string;
  now?: boolean;
  ack?: boolean;
}

export function declare(program: Command): void {
  program
    .command("run")
    .summary("run watches, printing one line for each wake")
    .description("Run watches in the foreground. Stdout gets one line for each wake, and nothing else.")
    .argument("[names...]", "watches, or runbook files (default: all in watches/)")
    .option("--ack", "a wake is told only at `pass end`, and comes again until then")
    .option("--once", "do what is due, save and exit, as from cron")
    .option(
      "--deadline <duration>",
      "with --once: give up on what is still running after this long",
      duration,
    )
    .option("--now", "with --once: poll even if no poll is due")
    .addHelpText("after", example("watchctl run deploy", "watchctl run --once --deadline 50s"))
    .action(run);
}

async function run(targets: string[], flags: Flags): Promise<void> {
  if (!flags.once && (flags.now || flags.deadline !== undefined))
    throw new WatchError("usage", "--now and --deadline are for a single tick. Add --once.");
  const project = openProject(flags);
  const stopping = interruption();
  const { signal } = stopping;
  const onWake = (wake: Wake) =>
    show(flags, wake, wakeText).catch((thrown) => {
      // Nobody is reading, so the wake stays pending for the next run.
      exitWith(REFUSED);
      stopping.abort();
      throw thrown;
    });

  /** Says whether the watch was open to being run. */
  const keep = async (runbook: Runbook): Promise<boolean> => {
    const onError = ({ message }: WatchError) => warn(`${runbook.name}: ${message}`);
    const options = { ...project, signal, ack: flags.ack, onWake, onEvent: troubleShower(runbook), onError };
    const ran = await toResult(() =>
      flags.once ? runOnce(runbook, options, flags) : runOn(runbook, options),
    );
    if (ran.isOk() || (signal.aborted && ran.error.code === "stopped")) return true;
    if (targets.length === 0 && ["disarmed", "ended"].includes(ran.error.code)) warn(ran.error.message);
    else fail(ran.error, runbook.name);
    return false;
  };

  const kept: Promise<boolean>[] = [];
  for await (const runbook of selectRunbooks(project, targets)) {
    if (runbook.isOk()) kept.push(keep(runbook.value));
    else fail(runbook.error);
  }
  if (!(await Promise.all(kept)).includes(true)) exitWith(REFUSED);
}

async function runOn(runbook: Runbook, options: RunOptions): Promise<void> {
  const ending = await orThrow(await startWatch(runbook, options)).done;
  if (ending.event === "failed") throw ending.error;
}

async function runOnce(runbook: Runbook, options: RunOptions, { deadline, now }: Flags): Promise<void> {
  const { nextAt } = orThrow(await tick(runbook, { ...options, deadline, trigger: now }));
  // Cron mails whatever a job prints.
  if (process.stderr.isTTY)
    warn(`${runbook.name}: ${nextAt ? `run it again at ${nextAt}.` : "it has ended."}`);
}

function fail(error: WatchError, watch = ""): void {
  warn(`error: ${error.message.includes(watch) ? "" : `${watch}: `}${error.message}`);
  exitWith(exitStatusOf(error));
}
