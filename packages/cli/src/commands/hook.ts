import { addAbortSignal } from "node:stream";
import { json } from "node:stream/consumers";
import { orThrow } from "@watch/core";
import { oneLine, toResult, validate } from "@watch/core/internal";
import type { Command } from "commander";
import * as z from "zod/mini";
import { sessionProjects, withMainCheckouts } from "../guard/watches.ts";
import { openProject } from "../operations/project.ts";
import { armedPrompts, fitPrompts } from "../operations/prompts.ts";
import { example, type SharedFlags } from "../terminal/flags.ts";
import { print } from "../terminal/output.ts";

/** The most that Claude Code adds to a context. */
const CONTEXT_LIMIT = 10_000;
const INPUT_STEP = 100;
const INPUT_STEPS = 20;

type Flags = SharedFlags & { storeFault?: unknown };

const inputSchema = z.object({ cwd: z.optional(z.string()), hook_event_name: z.optional(z.string()) });

export function declare(program: Command): void {
  program
    .command("hook")
    .summary("give a new Claude Code context each armed watch's prohibitions")
    .description(
      "Answer Claude Code's SessionStart or SubagentStart hook. It prints nothing if no watch is armed, and exits 0.",
    )
    .addHelpText("after", example("watchctl hook --dir ."))
    .action(hook);
}

async function hook(flags: Flags): Promise<void> {
  const { cwd, hook_event_name: event } = await readInput();
  const hookEventName = event === "SubagentStart" ? event : "SessionStart";
  const additionalContext = (await toResult(() => contextFor(flags, cwd))).match(
    (text) => text,
    ({ message }) =>
      `This project's watches could not be listed, so acting on one is unsafe until you have read its ledger${flags.database || flags.storeFault ? ", with `watchctl ledger show NAME`" : " in .kit/watch"}. ${oneLine(message, 500)}`,
  );
  if (additionalContext === undefined) return;
  await print(JSON.stringify({ hookSpecificOutput: { hookEventName, additionalContext } }));
}

async function contextFor(
  { dir: given, database, storeFault }: Flags,
  cwd: string | undefined,
): Promise<string | undefined> {
  if (storeFault) throw storeFault;
  const dirs = [...withMainCheckouts(given === undefined ? sessionProjects(cwd) : [given]).keys()];
  const prompts = (await Promise.all(dirs.map((dir) => armedPrompts(openProject({ dir, database }))))).flat();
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
