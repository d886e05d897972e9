import { type Duration, parseDuration, WatchError } from "@watch/core";
import { findSecrets } from "@watch/core/internal";
import type { Bounds } from "@watch/probe";
import { type Command, InvalidArgumentError } from "commander";

export interface SharedFlags {
  dir?: string;
  json?: boolean;
  store?: string;
  /** The store that `--store` names, already open, unless that is files. */
  database?: import("../operations/database.ts").Database | undefined;
}

/** The flags that are a command's own. */
export function ownFlags<Flags extends SharedFlags>({ dir, json, store, database, ...own }: Flags) {
  return own;
}

/** Every command takes these, before or after its name. */
export function addSharedFlags(command: Command): void {
  command
    .option("--dir <folder>", "the project (default: the git top level, else the current folder)")
    .option("--store <store>", "postgres:ENV_VAR or files (default: $WATCH_STORE, else files)")
    .option("--json", "print JSON");
  for (const child of command.commands) addSharedFlags(child);
  if (command.parent) return;
  command.hook("preAction", async (_, leaf) => {
    for (const [flag, value] of Object.entries(leaf.optsWithGlobals())) leaf.setOptionValue(flag, value);
    const given = leaf.opts<SharedFlags>().store;
    // A `watchctl` that a tick command starts must use the same store.
    if (given !== undefined) process.env.WATCH_STORE = given;
    const store = given ?? (process.env.WATCH_STORE || "files");
    if (store === "files") return;
    const { openDatabase } = await import("../operations/database.ts");
    try {
      const database = await openDatabase(store, given === undefined ? "WATCH_STORE" : "--store");
      for (const holder of [command, leaf]) holder.setOptionValue("database", database);
    } catch (thrown) {
      // A hook has to tell the agent, which sees nothing of a hook that fails.
      if (!["hook", "guard"].includes(leaf.name())) throw thrown;
      leaf.setOptionValue("storeFault", thrown);
    }
  });
}

export function example(...lines: string[]): string {
  return `\n${lines.length > 1 ? "Examples" : "Example"}:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}

/** On the command line, a bare number is seconds. */
export function duration(text: string): Duration {
  const withUnit = /^\s*(\d+\.?\d*|\.\d+)\s*$/.test(text) ? `${Number(text)}s` : text;
  const parsed = parseDuration(withUnit);
  if (parsed.isErr()) throw new InvalidArgumentError(parsed.error.message);
  return withUnit;
}

export function wholeNumber(text: string): number {
  if (/^\s*0*[1-9]\d{0,14}\s*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number from 1 up.");
}

export function zeroOrMore(text: string): number {
  if (/^\s*\d{1,15}\s*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number from 0 up.");
}

export function portNumber(text: string): number {
  if (/^\s*\d{1,5}\s*$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("Give a port from 0 to 65535.");
}

/** It does not throw for commander to report, which would echo a secret given by mistake. */
export function variableFor(flag: string, sample: string): (text: string) => string {
  return (text) => {
    if (/^[A-Za-z_]\w*$/.test(text) && findSecrets(text).length === 0) return text;
    throw new WatchError("usage", `${flag} takes the name of a variable, such as ${sample}.`);
  };
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** For a flag that is given once for each `NAME=VALUE`. */
export function pairs(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^\s*([^=\s]+)\s*=(.*)$/s.exec(text) ?? [];
  if (name === undefined || value === undefined || name === "__proto__")
    throw new InvalidArgumentError("Write it as NAME=VALUE.");
  if (Object.hasOwn(earlier, name))
    throw new InvalidArgumentError(`${name} is given twice. Give each a name of its own.`);
  return { ...earlier, [name]: value };
}

export function addBoundsFlags(command: Command): Command {
  return command
    .option("--budget <n>", "the most change wakes in a rolling hour (default: 12)", wholeNumber)
    .option(
      "--wake-cost <duration>",
      "the delay that one wake is worth, such as 10m: learn how long blips last, in place of --backoff",
      duration,
    )
    .option("--backoff <duration>", "how long a known state stays suppressed (default: 30m)", duration)
    .option(
      "--settle <duration>",
      'how long a suppressed state may go untold, or "never" (default: 30m)',
      (text) => (text.toLowerCase() === "never" ? "never" : duration(text)),
    )
    .option("--confirm <duration>", "how long a state must hold before it counts", duration)
    .option("--dry-stop <n>", "end after this many unchanged polls in a row", wholeNumber);
}

export function boundsFrom({ budget, wakeCost, backoff, settle, confirm, dryStop }: Bounds): Bounds {
  return { budget, wakeCost, backoff, settle, confirm, dryStop };
}
