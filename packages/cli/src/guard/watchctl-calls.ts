import { basename } from "node:path";
import type { ShellCommand } from "@watch/core";
import { isUnknown } from "@watch/core/internal";
import type { HostCall } from "./call.ts";

/** A use of `watchctl`, the same whether it was typed or is one of its MCP tools. */
export interface WatchctlCall {
  /** Such as `["ledger", "retire", WATCH, KEY]`. */
  words: readonly string[];
  /** Each option's values, under its name with no dashes. */
  options: ReadonlyMap<string, readonly string[]>;
}

const PROGRAM = /^(watchctl(\.c?js)?|@watch\/cli(@.*)?)$/;
const RUNNERS = new Set(["node", "npx", "npm", "pnpm", "pnpx", "yarn", "bun", "bunx", "deno", "bash"]);
/** The flags that take no value. */
const SWITCHES = new Set(
  `json all force help withdrawal narrative unless-approved once now ack serve allow-answers follow agent no-agent
   feed sort no-redirects ping no-ping notify strict notice silent`.split(/\s+/),
);

export function typedCall({ words: typed }: ShellCommand): WatchctlCall | undefined {
  const [program = ""] = typed;
  const at = typed.findLastIndex((word, index) => {
    const isProgram = PROGRAM.test(word) || PROGRAM.test(basename(word));
    return isProgram && (index === 0 || RUNNERS.has(basename(program)));
  });
  // A program that cannot be worked out may be `watchctl` too.
  if (at < 0 && !isUnknown(program)) return undefined;

  const words: string[] = [];
  const options = new Map<string, string[]>();
  const rest = typed.slice(Math.max(at, 0) + 1).values();
  for (const word of rest) {
    const [, name, attached] = /^--([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (name === undefined) {
      if (word !== "--") words.push(word);
      continue;
    }
    const values = options.get(name) ?? [];
    values.push(attached ?? (SWITCHES.has(name) ? "" : (rest.next().value ?? "")));
    options.set(name, values);
  }
  return { words, options };
}

const OPTION_OF = new Map([
  ["commands", "command"],
  ["unless", "unless-approved"],
  ["unlessApproved", "unless-approved"],
]);

/** A user may give the server any name, so only the tool's own name counts. */
export function toolCall({ tool = "", input = {} }: HostCall): WatchctlCall | undefined {
  const verb = /^mcp__.*__(.+)$/.exec(tool)?.[1];
  if (verb === undefined) return undefined;
  const { name = "", ...rest } = input;
  const options = Object.entries(rest)
    .filter(([, value]) => value !== false)
    .map(([key, value]) => [OPTION_OF.get(key) ?? key, [value].flat().map(String)] as const);
  return {
    words: [...verb.split("_"), String(name), String(rest.id ?? rest.key ?? "")],
    options: new Map(options),
  };
}
