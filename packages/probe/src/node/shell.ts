import { formatDuration } from "@watch/core";
import { MAX_OUTPUT_BYTES, MINUTE, messageOf } from "@watch/core/internal";
import { Launcher } from "./launcher.ts";

const MAX_IDLE = 16;
const RETIRE_AFTER = 10 * MINUTE;
const STDERR_BYTES = 1500;
/** The shell times out this much before the poll does, so that the error can still include stderr. */
const HEAD_START = 10;

/** `stderr` is the end of what was written, where the cause usually is. */
export type ShellResult = { stderr: Buffer } & (
  | { exit: number; stdout: Buffer; trace: string }
  | { fault: string }
);

const idle: { launcher: Launcher; environment: string; retirement: NodeJS.Timeout }[] = [];

/** Runs a command in a fresh bash, in a process group that does not outlast it. */
export async function runShell(
  command: string,
  { dir, timeout, signal }: { dir: string; timeout: number; signal: AbortSignal },
): Promise<ShellResult> {
  signal.throwIfAborted();
  const began = performance.now();
  const environment = JSON.stringify(process.env);
  const launcher = take(environment);
  const end = (why: string) => launcher.close(new Error(why));
  const stop = () => launcher.close(signal.reason);
  const late = () => end(`The command timed out after ${formatDuration(timeout)}.`);
  // The poll's own timeout can still come first, if starting a launcher was slow.
  const left = Math.floor(timeout - HEAD_START - (performance.now() - began));
  const deadline = setTimeout(late, Math.min(Math.max(1, left), 2 ** 31 - 1));
  signal.addEventListener("abort", stop);

  const stdout: Buffer[] = [];
  let stderr = Buffer.alloc(0);
  let size = 0;
  const fits = (chunk: Buffer) => {
    size += chunk.length;
    if (size > MAX_OUTPUT_BYTES) end("The command's output is over the limit of 16 MiB. Print less.");
    return size <= MAX_OUTPUT_BYTES;
  };
  try {
    const { exit, unrunnable, trace } = await launcher.run({
      command,
      dir,
      onStdout: (chunk) => fits(chunk) && stdout.push(chunk),
      onStderr(chunk) {
        if (fits(chunk)) stderr = Buffer.concat([stderr, chunk]).subarray(-STDERR_BYTES);
      },
    });
    release(launcher, environment);
    const fault = faultOf(exit, unrunnable);
    return fault === undefined ? { exit, stdout: Buffer.concat(stdout), stderr, trace } : { fault, stderr };
  } catch (thrown) {
    launcher.close();
    return { fault: messageOf(thrown), stderr };
  } finally {
    clearTimeout(deadline);
    signal.removeEventListener("abort", stop);
  }
}

/** 141 is a writer whose reader had seen enough, as in `… | head -1`. */
function faultOf(exit: number, unrunnable: string | undefined): string | undefined {
  if (unrunnable !== undefined) return `The command could not run (${unrunnable}). Check its names and PATH.`;
  if (exit === 126 || exit === 127) return `The command could not run (status ${exit}).`;
  return exit > 128 && exit !== 141 ? `The command was killed or crashed (status ${exit}).` : undefined;
}

/** A launcher hands on the environment that it started with, so it serves only while that is current. */
function take(environment: string): Launcher {
  for (let entry = idle.pop(); entry; entry = idle.pop()) {
    clearTimeout(entry.retirement);
    if (entry.environment === environment && entry.launcher.usable) return entry.launcher;
    entry.launcher.close();
  }
  return new Launcher(process.env);
}

function release(launcher: Launcher, environment: string): void {
  idle.push({ launcher, environment, retirement: setTimeout(() => launcher.close(), RETIRE_AFTER).unref() });
  if (idle.length > MAX_IDLE) idle.shift()?.launcher.close();
}
