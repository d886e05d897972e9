import { orThrow, WatchError } from "@watch/core";
import type { Every } from "@watch/probe";
import { looksLikeCron, parseCadence } from "@watch/probe/internal";
import type { Command } from "commander";
import { duration } from "./flags.ts";

export interface CadenceFlags {
  every?: string;
  zone?: string;
}

export function addCadenceFlags(command: Command, usual: string): Command {
  return command
    .option("--every <duration|cron>", `when to poll (default: ${usual})`, (text) =>
      looksLikeCron(text) ? text : duration(text),
    )
    .option("--zone <zone>", "the time zone of a cron expression (default: UTC)");
}

export function everyFrom({ every, zone }: CadenceFlags): Every | undefined {
  if (zone === undefined) return every;
  if (every === undefined || !looksLikeCron(every))
    throw new WatchError("usage", "--zone is for a cron expression. Add one, such as --every '0 9 * * 1-5'.");
  orThrow(parseCadence({ cron: every, zone }));
  return { cron: every, zone };
}
