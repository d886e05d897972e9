import type { WatchError } from "@watch/core";
import { wakeText } from "@watch/probe";
import { type JournalLine, type RunningWatch, startWatch, type Wake } from "@watch/runtime";
import type { Command } from "commander";
import { openProject } from "../operations/project.ts";
import { selectRunbooks } from "../operations/select-runbooks.ts";
import { exitStatusOf, exitWith, REFUSED } from "../terminal/exit-status.ts";
import { example, type SharedFlags } from "../terminal/flags.ts";
import { show, warn } from "../terminal/output.ts";
import { interruption } from "../terminal/signals.ts";

export function declare(program: Command): void {
  program
    .command("run")
    .summary("run watches, printing one line for each wake")
    .description("Run watches in the foreground. Stdout gets one line for each wake, and nothing else.")
    .argument("[names...]", "watches, or runbook files (default: all in watches/)")
    .addHelpText("after", example("watchctl run deploy"))
    .action(run);
}

async function run(targets: string[], flags: SharedFlags): Promise<void> {
  const project = openProject(flags);
  const stopping = interruption();
  const onWake = (wake: Wake) =>
    show(flags, wake, wakeText).catch((thrown) => {
      // Nobody is reading, so the wake stays pending for the next run.
      exitWith(REFUSED);
      stopping.abort();
      throw thrown;
    });

  const watches: RunningWatch[] = [];
  for (const runbook of await selectRunbooks(project, targets)) {
    const onError = ({ message }: WatchError) => warn(`${runbook.unwrapOr(undefined)?.name}: ${message}`);
    const options = { ...project, signal: stopping.signal, onWake, onEvent: warnOfTrouble, onError };
    const started = runbook.isOk() ? await startWatch(runbook.value, options) : runbook;
    if (started.isOk()) watches.push(started.value);
    else if (targets.length === 0 && ["disarmed", "ended"].includes(started.error.code))
      warn(started.error.message);
    else fail(started.error);
  }
  if (watches.length === 0) return exitWith(REFUSED);
  for (const ending of await Promise.all(watches.map(({ done }) => done)))
    if (ending.event === "failed") fail(ending.error);
}

function fail(error: WatchError): void {
  warn(`error: ${error.message}`);
  exitWith(exitStatusOf(error));
}

function warnOfTrouble(line: JournalLine): void {
  if (line.event === "pass-failed")
    warn(`${line.watch}: the handler failed, and runs again at ${line.retryAt}: ${line.error}`);
  if (line.event === "damaged") warn(`${line.watch}: ${line.document} is damaged. ${line.reason}`);
  if (line.event === "undelivered") warn(`${line.watch}: a ping did not reach ${line.sink}: ${line.reason}`);
}
