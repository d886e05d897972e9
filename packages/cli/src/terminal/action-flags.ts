import { WatchError } from "@watch/core";
import { quote } from "@watch/core/internal";
import type { JsonRunbook } from "@watch/runtime/node";
import { type Command, InvalidArgumentError } from "commander";
import { duration, pairs, repeated, wholeNumber } from "./flags.ts";

export interface ActionFlags {
  action?: Record<string, string>;
  approval?: string[];
  subjects?: Record<string, string>;
  limit?: Record<string, string>;
  commands?: Record<string, string>;
  afterwards?: Record<string, string>;
}

export function addActionFlags(command: Command): Command {
  return command
    .option("--action <name=command>", "a command that `intervene` can run by name; repeatable", pairs)
    .option("--approval <action>", "ask the operator before each run of this action; repeatable", repeated)
    .option("--subjects <action=a,b>", "what an action can be done to; its command gets one as $1", pairs)
    .option("--limit <action=n/duration>", "the most runs on one subject, such as rollback=1/6h", limits)
    .option("--commands <action=patterns>", "other commands that amount to an action, with commas", pairs)
    .option("--afterwards <action=text>", "for a one-way action: what will act on the thing next", pairs);
}

/** The actions that the flags declare, or `undefined` if they declare none. */
export function actionsFrom(flags: ActionFlags): JsonRunbook["actions"] {
  const { action, approval = [], subjects = {}, limit = {}, commands = {}, afterwards = {} } = flags;
  const actions = new Map<string, NonNullable<JsonRunbook["actions"]>[string]>(
    Object.entries(action ?? {}).map(([name, command]) => [name, { command }]),
  );
  const declared = (flag: string, name: string) => {
    const found = actions.get(name);
    if (found) return found;
    throw new WatchError(
      "usage",
      `${flag} names ${quote(name)}, which no --action declares. Add --action NAME=COMMAND with that name.`,
    );
  };
  for (const name of approval.flatMap(listIn)) declared("--approval", name).approval = true;
  for (const [name, text] of Object.entries(subjects)) declared("--subjects", name).subjects = listIn(text);
  for (const [name, text] of Object.entries(limit)) Object.assign(declared("--limit", name), limitIn(text));
  for (const [name, text] of Object.entries(commands)) declared("--commands", name).commands = listIn(text);
  for (const [name, text] of Object.entries(afterwards)) declared("--afterwards", name).afterwards = text;
  return action && Object.fromEntries(actions);
}

function listIn(text: string): string[] {
  return text.split(",").map((item) => item.trim());
}

/** Checked as it is parsed, so that the error names the flag. */
function limits(text: string, earlier?: Record<string, string>): Record<string, string> {
  const all = pairs(text, earlier);
  for (const limit of Object.values(all)) limitIn(limit);
  return all;
}

function limitIn(text: string): { limit: number; per: string } {
  const [, runs, period] = /^([^/]+)\/([^/]+)$/.exec(text) ?? [];
  if (runs === undefined || period === undefined)
    throw new InvalidArgumentError("Give a count and a period, such as rollback=1/6h.");
  return { limit: wholeNumber(runs), per: duration(period.trim()) };
}
