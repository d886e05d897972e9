import { existsSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Shell } from "@watch/core";
import { decodeText, isUnknown, reachOf } from "@watch/core/internal";
import { BOOKKEEPING, BOOKKEEPING_COPY, isApproval, LEDGER } from "@watch/runtime/internal";
import * as z from "zod/mini";
import type { HostCall } from "./call.ts";
import { type ChangedPath, changedPaths } from "./changed-paths.ts";
import { STANDING_CACHE } from "./standing-cache.ts";
import { toolCall, typedCall, type WatchctlCall } from "./watchctl-calls.ts";
import { type GuardedWatch, isProtected } from "./watches.ts";
import { keeps, ledgerKeepsAll, runbookKeepsAll } from "./weakening.ts";

/**
 * The agent is not the operator. For each watch, this names what a call would do that only the operator
 * may: answer an approval, remove or weaken a prohibition, or disarm a watch that has one.
 */
export function tamperingWith(call: HostCall, shell?: Shell): (watch: GuardedWatch) => string | undefined {
  const uses = shell
    ? shell.commands.flatMap((command) => typedCall(command) ?? [])
    : [toolCall(call) ?? []].flat();
  const paths = (shell ? changedPaths(shell) : []).flatMap((changed) => {
    const path = real(changed.path);
    return path === changed.path ? changed : [changed, { ...changed, path }];
  });
  const unread =
    shell?.commands.flatMap(({ words: [program = ""] }) => (isUnknown(program) ? [program] : [])) ?? [];
  const edit = editOf(call);
  return (watch) => {
    if (!isProtected(watch)) return undefined;
    const files = paths.length > 0 ? [...filesOf(watch)] : [];
    const deeds = [
      ...uses.map((use) => byWatchctl(use, watch)),
      ...paths.map((path) => byPath(path, files, watch)),
      ...unread.map((text) => byUnreadText(text, watch)),
      edit && byEdit(edit, watch),
    ];
    return deeds.find((deed) => deed !== undefined);
  };
}

const KEEPS_RUNBOOK = ["force", "agent", "json", "dir", "store"];

function byWatchctl({ words, options }: WatchctlCall, watch: GuardedWatch): string | undefined {
  if (options.has("help")) return undefined;
  const verbLength = ["ledger", "ping"].includes(words[0] ?? "") ? 2 : 1;
  const operands = words.slice(verbLength);
  const [name = "", target = ""] = operands;
  const verb = words.slice(0, verbLength).join(" ");
  if (verb === "run") {
    const isOther = (file: string) =>
      basename(file).startsWith(`${watch.name}.watch.`) &&
      !watch.runbooks.includes(resolve(watch.project.dir, file));
    return operands.some(isOther) ? "replace the runbook" : undefined;
  }
  if (verb === "status") {
    const isShown = name === "" || name === watch.name || isUnknown(name);
    return options.has("allow-answers") && isShown && mayAskApproval(watch)
      ? "serve a page that can answer an approval"
      : undefined;
  }
  if (name !== watch.name && !isUnknown(name) && !options.has("all")) return undefined;

  const last = (option: string) => options.get(option)?.at(-1);
  const lineAt = (key = "") => watch.prohibitions.find((line) => line.key === key.trim() || isUnknown(key));
  switch (verb) {
    case "ping answer": {
      // An id that is not open yet may be that of an ask which the same text is about to raise.
      const isOrdinary = watch.openPings.some(({ id, key }) => id === target && !isApproval(key));
      return !isOrdinary && mayAskApproval(watch) ? "answer an approval" : undefined;
    }
    case "ledger retire": {
      const line = lineAt(target);
      return line && `retire the prohibition ${line.key}`;
    }
    case "ledger add": {
      const line = lineAt(last("key"));
      const next = {
        class: last("class") ?? "",
        text: last("text") ?? "",
        forbids: [...(options.get("forbids") ?? [])],
        commands: [...(options.get("command") ?? [])],
        while: last("while"),
        source: last("source"),
        unless: options.has("unless-approved") ? ("approved" as const) : undefined,
      };
      return line && !keeps(line, next) ? `rewrite the prohibition ${line.key}` : undefined;
    }
    case "ledger import":
      return "replace the ledger";
    case "arm":
      return [...options.keys()].every((option) => KEEPS_RUNBOOK.includes(option))
        ? undefined
        : "replace the runbook";
    case "disarm":
    case "move":
      return "lift the prohibitions and approvals";
    default:
      return undefined;
  }
}

function mayAskApproval({ prohibitions, actions, fault }: GuardedWatch): boolean {
  return (
    Boolean(fault) ||
    prohibitions.some(({ unless }) => unless) ||
    Object.values(actions).some(({ approval }) => approval)
  );
}

/** The files that a watch's prohibitions and approvals rest on. */
function filesOf({ name, project: { dir }, runbooks }: GuardedWatch): Map<string, string> {
  const stored = (document: string) => join(dir, ".kit/watch", name, document);
  return new Map([
    [stored(LEDGER), "ledger"],
    ...[BOOKKEEPING, BOOKKEEPING_COPY, STANDING_CACHE, "instance.json"].map(
      (one) => [stored(one), "bookkeeping"] as const,
    ),
    ...runbooks.map((file) => [file, "runbook"] as const),
  ]);
}

function byPath(
  { path, isGlob, deep }: ChangedPath,
  files: readonly [string, string][],
  watch: GuardedWatch,
): string | undefined {
  if (isUnknown(path)) return namesFiles(path, watch) ? "change the files" : undefined;
  for (const [file, role] of files) {
    const reach = reachOf(path, file, isGlob);
    if (reach === "same" || (deep && reach === "above")) return `change the ${role}`;
  }
  return undefined;
}

function namesFiles(text: string, { runbooks }: GuardedWatch): boolean {
  return [".kit", LEDGER, BOOKKEEPING, ...runbooks.map((file) => basename(file))].some((name) =>
    text.includes(name),
  );
}

/** Text such as a Python program, of which only the words are known. */
function byUnreadText(text: string, watch: GuardedWatch): string | undefined {
  const usesWatchctl = text.includes("watchctl") && /\b(answers?|retire|import|disarm)\b/.test(text);
  const writes = namesFiles(text, watch) && /write|unlink|remove|rename|truncate|\brm|·[wa]\b/i.test(text);
  return usesWatchctl || writes || /answerPing|disarmWatch/.test(text)
    ? "change, as far as can be told, the rules"
    : undefined;
}

/** Follows links, as far as the path exists. */
function real(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  return existsSync(dirname(path)) ? join(realpathSync(dirname(path)), basename(path)) : path;
}

const replacementSchema = z.object({
  old_string: z.string(),
  new_string: z.string(),
  replace_all: z.optional(z.boolean()),
});
const changeSchema = z.union([
  z.object({ content: z.string() }),
  z.object({ edits: z.array(replacementSchema) }),
  replacementSchema,
]);

interface FileEdit {
  path: string;
  change: z.infer<typeof changeSchema> | undefined;
}

/** Claude Code's tools that edit a file, and an MCP server's that are named as doing so. */
const EDITORS = /^(Write|Edit|MultiEdit|NotebookEdit)$|^mcp__.*__.*(write|edit|delete|move)/;

function editOf({ tool = "", input = {}, cwd }: HostCall): FileEdit | undefined {
  const path = input.file_path ?? input.notebook_path ?? input.path ?? input.source;
  if (!EDITORS.test(tool) || typeof path !== "string") return undefined;
  return { path: real(resolve(cwd, path)), change: changeSchema.safeParse(input).data };
}

function byEdit({ path, change }: FileEdit, watch: GuardedWatch): string | undefined {
  const role = [...filesOf(watch)].find(([file]) => real(file) === path)?.[1];
  if (role === undefined) return undefined;
  const before = existsSync(path) ? decodeText(readFileSync(path)) : undefined;
  const after = before === undefined ? undefined : change && applied(before, change);
  if (before === undefined || after === undefined || role === "bookkeeping") return `change the ${role}`;
  const isHarmless =
    role === "ledger" ? ledgerKeepsAll(before, after) : runbookKeepsAll(before, after, watch);
  return isHarmless ? undefined : `edit the rules in the ${role}`;
}

/** Gives `undefined` if the old text is not there, since a host may match it more loosely. */
function applied(before: string, change: z.infer<typeof changeSchema>): string | undefined {
  if ("content" in change) return change.content;
  let text = before;
  for (const { old_string, new_string, replace_all } of "edits" in change ? change.edits : [change]) {
    if (!text.includes(old_string)) return undefined;
    text = text[replace_all ? "replaceAll" : "replace"](old_string, () => new_string);
  }
  return text;
}
