import { basename } from "node:path";
import type { Shell, ShellCommand } from "@watch/core";
import type { HostCall } from "./call.ts";
import { toolCall, typedCall, type WatchctlCall } from "./watchctl-calls.ts";

const READERS = new Set(
  "cat ls head tail grep rg less wc stat file diff cmp nl od xxd cut tr jq tree du pwd cd echo printf test [ true date which find sed".split(
    " ",
  ),
);
const WRITING_OPTION = /^(-delete|-exec.*|-ok.*|-fprint.*|--in-place.*)$/;
const GIT_READS = /^(status|diff|log|show|blame)$/;
const WATCHCTL_READS = /^(status|report|guard|ping list|ledger (show|prompt|lint|export))( |$)/;

export const editsInPlace = (words: readonly string[]) =>
  words.some((word) => /^(-[a-zA-Z]*i|--in-place)/.test(word));

/** What may still be done while a watch's prohibitions are unknown: reading, and the host's own tools, which edit files. */
export function onlyReadsOrRepairs(call: HostCall, shell: Shell | undefined): boolean {
  if (shell) return shell.writes.every((path) => path === "/dev/null") && shell.commands.every(onlyReads);
  const mcp = toolCall(call);
  return !mcp || watchctlReads(mcp);
}

const watchctlReads = ({ words, options }: WatchctlCall) =>
  !options.has("allow-answers") && WATCHCTL_READS.test(words.join(" "));

function onlyReads(command: ShellCommand): boolean {
  const { words, wraps } = command;
  const program = basename(words[0] ?? "");
  const watchctl = typedCall(command);
  if (watchctl) return watchctlReads(watchctl);
  if (program === "git") return GIT_READS.test(words.slice(1).find((word) => !word.startsWith("-")) ?? "");
  if (words.some((word) => WRITING_OPTION.test(word)) || (program === "sed" && editsInPlace(words)))
    return false;
  // What a wrapper runs is listed too, and is judged by itself.
  return wraps === true || READERS.has(program);
}
