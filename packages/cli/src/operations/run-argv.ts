import { spawn } from "node:child_process";
import { once } from "node:events";
import { codeOf, messageOf, quote, SECOND } from "@watch/core/internal";

/** How long a command that was told to stop may take to tidy up. */
const GRACE = 2 * SECOND;

/**
 * Runs a program with no shell and no input, and sends its output to stderr. It throws unless the
 * program exits 0 before `signal` is aborted, which ends it and all that it started.
 */
export async function runArgv(
  program: string,
  args: readonly string[],
  dir: string,
  signal: AbortSignal,
): Promise<void> {
  signal.throwIfAborted();
  // In a group of its own, Ctrl-C reaches it only through `signal`, and so is never taken for a failure.
  const child = spawn(program, args, { cwd: dir, detached: true, stdio: ["ignore", 2, 2] });
  const signalGroup = (name: NodeJS.Signals) => {
    try {
      if (child.pid !== undefined) process.kill(-child.pid, name);
    } catch {
      // It has ended already.
    }
  };
  let grace: NodeJS.Timeout | undefined;
  const stop = () => {
    signalGroup("SIGTERM");
    grace = setTimeout(signalGroup, GRACE, "SIGKILL");
  };
  signal.addEventListener("abort", stop);
  try {
    await once(child, "exit");
  } catch (thrown) {
    const cause =
      codeOf(thrown) === "ENOENT"
        ? "There is no such program. For a shell line, use: sh -c LINE"
        : messageOf(thrown);
    throw new Error(`${quote(program)} did not start. ${cause}`);
  } finally {
    signal.removeEventListener("abort", stop);
    clearTimeout(grace);
  }
  if (signal.aborted) signalGroup("SIGKILL");
  signal.throwIfAborted();
  if (child.signalCode) throw new Error(`${quote(program)} was ended by ${child.signalCode}.`);
  if (child.exitCode !== 0) throw new Error(`${quote(program)} exited ${child.exitCode}.`);
}
