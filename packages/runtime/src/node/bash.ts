import { spawn } from "node:child_process";
import { Socket } from "node:net";
import { orThrow } from "@watch/core";
import { hideSecrets, onAbort, SECOND } from "@watch/core/internal";
import type { Host } from "../ports/options.ts";
import { spendIn } from "./claude-result.ts";

const MAX_OUTPUT = 64 * 1024;
/** How long output is awaited from what the command left running in the background. */
const LINGER = 200;
/** How long an action that was told to stop may take to tidy up. */
const GRACE = 2 * SECOND;

interface Invocation {
  dir: string;
  args?: readonly string[];
  env?: Record<string, string | undefined>;
  stdin?: string;
  signal: AbortSignal;
  /** The time between SIGTERM and SIGKILL, once `signal` is aborted. */
  grace: number;
}

/** Runs a line of bash in a process group of its own, and gives its exit code or the signal that ended it. */
async function runBash(
  command: string,
  { dir, args = [], env, stdin = "", signal, grace }: Invocation,
): Promise<{ ending: number | string | null; output: string }> {
  signal.throwIfAborted();
  const child = spawn("bash", ["-c", command, "bash", ...args], {
    cwd: dir,
    detached: true,
    env: { ...process.env, ...env },
  });
  const signalGroup = (name: NodeJS.Signals) => {
    try {
      if (child.pid !== undefined) process.kill(-child.pid, name);
    } catch {
      // It has ended already.
    }
  };
  let kill: NodeJS.Timeout | undefined;
  const unlisten = onAbort(signal, () => {
    signalGroup(grace === 0 ? "SIGKILL" : "SIGTERM");
    kill = setTimeout(signalGroup, grace, "SIGKILL");
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      output = (output + text).slice(-MAX_OUTPUT);
    });
  }
  // A command need not read its input.
  child.stdin.on("error", () => undefined).end(stdin);

  const ending = await new Promise<number | string | null>((resolve, reject) => {
    child.on("error", reject).on("close", (code, killer) => resolve(code ?? killer));
    child.on("exit", (code, killer) => setTimeout(resolve, LINGER, code ?? killer).unref());
  }).finally(unlisten);
  clearTimeout(kill);
  if (signal.aborted) signalGroup("SIGKILL");
  // A service that the command started may hold these open, and must not keep this process alive.
  for (const stream of [child.stdout, child.stderr]) if (stream instanceof Socket) stream.unref();
  return { ending, output: hideSecrets(output) };
}

const failure = (what: string, ending: number | string | null, output: string) =>
  new Error(`${what} ended with ${ending}. ${output.slice(-300).trim()}`.trim());

/** The wake goes to stdin, so watched text is never part of a command line. */
export function tickRunner(dir: string): NonNullable<Host["runTick"]> {
  return async (command, wake, { signal, log, brief, openPings, spend }) => {
    const { ending, output } = await runBash(command, {
      dir,
      stdin: `${JSON.stringify({ ...wake, brief: brief?.(), openPings })}\n`,
      signal,
      grace: 0,
    });
    if (spend) for (const reported of spendIn(output)) orThrow(spend(reported));
    if (output !== "") await log(output);
    if (ending !== 0) throw failure("The tick command", ending, output);
  };
}

/** The subject and the input are arguments and variables, so a model's words are never read as shell text. */
export function actionRunner(dir: string): NonNullable<Host["runAction"]> {
  return async (command, { subject, input, signal }) => {
    const env = { WATCH_SUBJECT: subject, WATCH_INPUT: input };
    const { ending, output } = await runBash(command, {
      dir,
      args: subject === undefined ? [] : [subject],
      env,
      signal,
      grace: GRACE,
    });
    signal.throwIfAborted();
    if (ending !== 0) throw failure("The command", ending, output);
    return output.slice(-4000);
  };
}
