import { spawn } from "node:child_process";
import { hideCredentials } from "@watch/core/internal";
import type { Host } from "../ports/options.ts";

const MAX_OUTPUT = 64 * 1024;
/** How long output is awaited from what the command left running in the background. */
const LINGER = 200;

/** Runs a tick command in a process group of its own. The wake goes to stdin, so watched text is never part of a command line. */
export function tickRunner(dir: string): NonNullable<Host["runTick"]> {
  return async (command, wake, { signal, log }) => {
    const child = spawn("bash", ["-c", command], { cwd: dir, detached: true });
    const endGroup = () => {
      try {
        if (child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
      } catch {
        // It has ended already.
      }
    };
    signal.addEventListener("abort", endGroup);
    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        output = (output + text).slice(-MAX_OUTPUT);
      });
    }
    // A command need not read its input.
    child.stdin.on("error", () => undefined).end(`${JSON.stringify(wake)}\n`);

    const ending = await new Promise<number | string | null>((resolve, reject) => {
      child.on("error", reject).on("close", (code, killer) => resolve(code ?? killer));
      child.on("exit", (code, killer) => setTimeout(resolve, LINGER, code ?? killer).unref());
    });
    signal.removeEventListener("abort", endGroup);
    if (output !== "") await log(hideCredentials(output));
    if (ending !== 0)
      throw new Error(`The tick command ended with ${ending}. ${output.slice(-300).trim()}`.trim());
  };
}
