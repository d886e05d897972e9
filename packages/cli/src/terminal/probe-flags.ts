import type { JsonRunbook } from "@watch/runtime/node";
import { type Command, Option } from "commander";
import { duration } from "./flags.ts";

type JsonCheck = NonNullable<JsonRunbook["checks"]>[string];

export interface ProbeFlags {
  probe?: string;
  url?: string;
  timeout?: string;
}

export function addProbeFlags(command: Command): Command {
  return command
    .addOption(new Option("--probe <command>", "watch a command's output and exit code").conflicts("url"))
    .option("--url <url>", "watch a URL's body and status")
    .option("--timeout <duration>", "how long a poll may take (default: 30s)", duration);
}

export function probeOptionsFrom({ timeout }: ProbeFlags): JsonCheck {
  return { timeout };
}

export function probeFrom(flags: ProbeFlags): JsonCheck | undefined {
  const { probe: command, url } = flags;
  return (command ?? url) === undefined ? undefined : { command, url, ...probeOptionsFrom(flags) };
}
