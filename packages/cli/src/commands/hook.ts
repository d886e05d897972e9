import { addAbortSignal } from "node:stream";
import { json } from "node:stream/consumers";
import { orThrow } from "@watch/core";
import { hideCredentials, oneLine, toResult, validate } from "@watch/core/internal";
import type { Command } from "commander";
import * as z from "zod/mini";
import { sessionProjects, withMainCheckouts } from "../guard/watches.ts";
import { openProject } from "../operations/project.ts";
import { armedPrompts, fitPrompts } from "../operations/prompts.ts";
import { exitWith, REFUSED } from "../terminal/exit-status.ts";
import { example, type SharedFlags } from "../terminal/flags.ts";
import { print, warn } from "../terminal/output.ts";

/** The most that Claude Code adds to a context. */
const CONTEXT_LIMIT = 10_000;
const INPUT_STEP = 100;
const INPUT_STEPS = 20;

type Flags = SharedFlags & { storeFault?: unknown; wait?: boolean };

const text = z.optional(z.string());
const inputSchema = z.object({ cwd: text, hook_event_name: text, transcript_path: text });

export function declare(program: Command): void {
  program
    .command("hook")
    .description(
      "Answer Claude Code's SessionStart, SubagentStart or Stop hook. It prints nothing if it has nothing to say, and exits 0.",
    )
    .option("--wait", "for Stop, where no monitor runs: follow the agent's watches, and print the first wake")
    .addHelpText("after", example("watchctl hook --dir ."))
    .action(hook);
}

async function hook(flags: Flags): Promise<void> {
  const { cwd, hook_event_name: event, transcript_path: transcript } = await readInput();
  if (flags.wait || event === "Stop") return stopHook(flags, cwd, transcript);
  const hookEventName = event === "SubagentStart" ? event : "SessionStart";
  const additionalContext = (
    await toResult(() => contextFor(flags, cwd, hookEventName === "SessionStart"))
  ).match(
    (text) => text,
    ({ message }) =>
      `This project's watches could not be listed, so acting on one is unsafe until you have read its ledger${flags.database || flags.storeFault ? ", with `watchctl ledger show NAME`" : " in .kit/watch"}. ${oneLine(message, 500)}`,
  );
  if (additionalContext === undefined) return;
  await print(JSON.stringify({ hookSpecificOutput: { hookEventName, additionalContext } }));
}

/** A Stop hook that exits with 2 makes the agent go on, so a failure must not. */
async function stopHook(flags: Flags, cwd: string | undefined, transcript: string | undefined) {
  const answered = await toResult(async () => {
    if (flags.storeFault) throw flags.storeFault;
    const dirs = flags.dir === undefined ? sessionProjects(cwd) : [flags.dir];
    const projects = dirs.map((dir) => openProject({ dir, database: flags.database }));
    const { firstWake, unfinishedPasses } = await import("../follow/stop-hook.ts");
    return flags.wait ? firstWake(projects) : unfinishedPasses(projects, transcript);
  });
  if (answered.isErr()) {
    warn(`error: ${oneLine(hideCredentials(answered.error.message), 500)}`);
    exitWith(REFUSED);
  } else if (answered.value !== undefined) await print(answered.value);
}

async function contextFor(
  { dir: given, database, storeFault }: Flags,
  cwd: string | undefined,
  resumes: boolean,
): Promise<string | undefined> {
  if (storeFault) throw storeFault;
  const dirs = [...withMainCheckouts(given === undefined ? sessionProjects(cwd) : [given]).keys()];
  const prompts = (
    await Promise.all(dirs.map((dir) => armedPrompts(openProject({ dir, database }), { resumes })))
  ).flat();
  // Two folders that share a database see the same watches.
  const distinct = database ? [...new Map(prompts.map((one) => [one.watch, one])).values()] : prompts;
  return distinct.length === 0 ? undefined : fitPrompts(distinct, CONTEXT_LIMIT);
}

async function readInput(): Promise<z.infer<typeof inputSchema>> {
  if (process.stdin.isTTY) return {};
  const read = await toResult(async () => {
    const input = await json(addAbortSignal(patience(), process.stdin));
    return orThrow(validate(inputSchema, input, "usage", "The hook's input"));
  });
  return read.unwrapOr({});
}

/** Counted in steps, since on a busy machine one long timer can fire before input that is already there is read. */
function patience(): AbortSignal {
  const controller = new AbortController();
  let steps = 0;
  setInterval(() => ++steps === INPUT_STEPS && controller.abort(), INPUT_STEP).unref();
  return controller.signal;
}
