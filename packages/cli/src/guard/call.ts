import { resolve } from "node:path";
import { orThrow, type Verdict } from "@watch/core";
import { validate } from "@watch/core/internal";
import * as z from "zod/mini";

/** What an agent is about to do: shell text, a host's tool, or a tool that runs shell text. */
export interface HostCall {
  cwd: string;
  command?: string | undefined;
  tool?: string | undefined;
  input?: Record<string, unknown> | undefined;
}

export type Ruling = Pick<Verdict, "decision" | "by" | "reason">;

const SHELL_TOOLS = ["Bash", "Monitor", "PowerShell"];

const inputSchema = z.object({
  cwd: z.optional(z.string()),
  tool_name: z.string(),
  tool_input: z.record(z.string(), z.unknown()),
});
const shellSchema = z.object({ command: z.string() });

/** The call in Claude Code's input to a `PreToolUse` hook. */
export function callOf(json: unknown): HostCall {
  const what = "The hook's input";
  const {
    cwd = ".",
    tool_name: tool,
    tool_input: input,
  } = orThrow(validate(inputSchema, json, "usage", what));
  // A monitor may listen to a socket, and then it has no command.
  const runsText = SHELL_TOOLS.includes(tool) && (tool !== "Monitor" || "command" in input);
  const command = runsText ? orThrow(validate(shellSchema, input, "usage", what)).command : undefined;
  return { cwd: resolve(cwd), tool, input, command };
}
