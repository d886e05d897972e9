import { orThrow, WatchError } from "@watch/core";
import { toResult } from "@watch/core/internal";
import {
  type Runbook,
  type RunOptions,
  startInstances,
  startWatch,
  type Template,
  tick,
} from "@watch/runtime";
import { runbookFor } from "@watch/runtime/internal";
import { findRunbooks } from "@watch/runtime/node/internal";
import type { Command } from "commander";
import { markTicked } from "../follow/followed.ts";
import { findRunbook, openProject, type Project } from "../operations/project.ts";
import { selectRunbooks } from "../operations/runbooks.ts";
import { exitStatusOf, exitWith, REFUSED } from "../terminal/exit-status.ts";
import { duration, example, type SharedFlags } from "../terminal/flags.ts";
import { warn } from "../terminal/output.ts";
import { interruption } from "../terminal/signals.ts";
import { troubleRouter, troubleShower } from "../terminal/trouble.ts";
import { maxLineOption, type WakeFlags, wakePrinter } from "../terminal/wakes.ts";

interface Flags extends SharedFlags, WakeFlags {
  once?: boolean;
  deadline?: string;
  now?: boolean;
  ack?: boolean;
  follow?: boolean;
  agent?: boolean;
}

export function declare(program: Command): void {
  program
    .command("run")
    .description("Run watches in the foreground. Stdout gets one line for each wake, and nothing else.")
    .argument("[names...]", "watches, templates, or runbook files (default: all in watches/)")
    .option("--ack", "a wake is told only at `pass end`, and comes again until then")
    .option("--follow", "stay, and run each watch that is armed here unless another `run` wants it")
    .option("--agent", "with --follow: only the watches that were armed for the agent, with --ack")
    .option("--once", "do what is due, save and exit, as from cron")
    .option(
      "--deadline <duration>",
      "with --once: give up on what is still running after this long",
      duration,
    )
    .option("--now", "with --once: poll even if no poll is due")
    .addOption(maxLineOption())
    .addHelpText(
      "after",
      example("watchctl run deploy", "watchctl run --once --deadline 50s", "watchctl run --follow"),
    )
    .action(run);
}

async function run(targets: string[], flags: Flags): Promise<void> {
  if (!flags.once && (flags.now || flags.deadline !== undefined))
    throw new WatchError("usage", "--now and --deadline are for a single tick. Add --once.");
  if (flags.follow ? flags.once : flags.agent)
    throw new WatchError("usage", "--follow stays, so it takes no --once, and --agent is for --follow.");
  const project = openProject(flags);
  const stopping = interruption();
  if (flags.follow) return (await import("../follow/run.ts")).runFollower(project, targets, flags, stopping);
  const { signal } = stopping;
  const shared = { ...project, signal, ack: flags.ack, onWake: wakePrinter(flags, stopping) };

  /** Says whether the watch was open to being run. */
  const keep = async (runbook: Runbook, ifOver?: (message: string) => void): Promise<boolean> => {
    const onError = ({ message }: WatchError) => warn(`${runbook.name}: ${message}`);
    const options = { ...shared, onEvent: troubleShower(runbook), onError };
    const ran = await toResult(() =>
      flags.once ? runOnce(project, runbook, options, flags) : runOn(project, runbook, options),
    );
    if (ran.isOk() || (signal.aborted && ran.error.code === "stopped")) return true;
    if (ifOver && ["disarmed", "ended"].includes(ran.error.code)) ifOver(ran.error.message);
    else fail(ran.error, runbook.name);
    return false;
  };

  const tickInstance = async (template: Template, name: string) => {
    const runbook = await toResult(() => runbookFor(name, [template], project.store));
    if (runbook.isErr()) fail(runbook.error, name);
    // Disarming is how an instance is removed, so that is no news.
    else if (runbook.value) await keep(runbook.value, () => undefined);
  };

  const keepInstances = async (template: Template): Promise<boolean> => {
    const ran = await toResult(async () => {
      if (!flags.once) return runInstances(template, shared);
      const own = findRunbooks(project.dir);
      const names = (await project.store.list()).filter(
        (name) => name.startsWith(`${template.name}.`) && !own.has(name),
      );
      await Promise.all(names.map((name) => tickInstance(template, name)));
    });
    if (ran.isErr()) fail(ran.error, template.name);
    return ran.isOk();
  };

  const kept: Promise<boolean>[] = [];
  for await (const runbook of selectRunbooks(project, targets)) {
    if (runbook.isErr()) fail(runbook.error);
    else if ("instance" in runbook.value) kept.push(keepInstances(runbook.value));
    else kept.push(keep(runbook.value, targets.length === 0 ? warn : undefined));
  }
  if (!(await Promise.all(kept)).includes(true)) exitWith(REFUSED);
}

/** Each time the watch is armed again, it goes on with the runbook that was armed, or else with the last good one. */
async function runOn(project: Project, first: Runbook, options: RunOptions): Promise<void> {
  const start = async (runbook: Runbook) => {
    const started = await startWatch(runbook, {
      ...options,
      onEvent: troubleShower(runbook),
      untilRearmed: true,
    });
    return { runbook, done: orThrow(started).done };
  };
  let running = await start(first);
  for (;;) {
    const ending = await running.done;
    if (ending.event === "failed") throw ending.error;
    if (!ending.rearmed) return;
    const last = running.runbook;
    const next = await toResult(async () => start((await findRunbook(project, last.name)) ?? last));
    running = next.isOk() ? next.value : await start(last);
    if (next.isErr()) warn(`${last.name}: it keeps the runbook that it had. ${next.error.message}`);
  }
}

async function runInstances(template: Template, options: RunOptions): Promise<void> {
  const { followInstances, onEvent } = troubleRouter();
  const onError = ({ message }: WatchError) => warn(message);
  const running = orThrow(await startInstances(followInstances(template), { ...options, onEvent, onError }));
  if (running.watches.size === 0)
    warn(`${template.name}: waiting for an instance. Add one with \`watchctl arm ${template.name}.ID\`.`);
  await running.done;
}

async function runOnce(
  project: Project,
  runbook: Runbook,
  options: RunOptions,
  { deadline, now }: Flags,
): Promise<void> {
  await markTicked(project, runbook.name);
  const { nextAt } = orThrow(await tick(runbook, { ...options, deadline, trigger: now }));
  // Cron mails whatever a job prints.
  if (process.stderr.isTTY)
    warn(`${runbook.name}: ${nextAt ? `run it again at ${nextAt}.` : "it has ended."}`);
}

function fail(error: WatchError, watch = ""): void {
  warn(`error: ${error.message.includes(watch) ? "" : `${watch}: `}${error.message}`);
  exitWith(exitStatusOf(error));
}
