import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";

/** Runs an installed script in a process of its own, so that two can use a core each. */
export async function runProgram(script: string, ...args: string[]): Promise<void> {
  const child = spawn(process.execPath, [join("node_modules", script), ...args], { stdio: "inherit" });
  const [code, signal] = await once(child, "exit");
  if (code !== 0) throw new Error(`${script} ended with ${code ?? signal}.`);
}
