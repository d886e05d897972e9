import { linesOf, parseLedger, type StandingLine } from "@watch/core";
import { jsonOrNothing, sameJson } from "@watch/core/internal";
import * as z from "zod/mini";
import { type GuardedWatch, isProhibition } from "./watches.ts";

type Rule = Pick<StandingLine, "class" | "text" | "forbids" | "commands" | "while" | "unless" | "source">;

/** Whether `next` says what `old` does, and forbids at least as much. */
export function keeps(old: Rule, next: Rule): boolean {
  const holdsAll = (key: "forbids" | "commands") => (old[key] ?? []).every((one) => next[key]?.includes(one));
  const addsNo = (key: "while" | "unless") => next[key] === undefined || next[key] === old[key];
  return (
    next.class === old.class &&
    next.text === old.text &&
    (next.source ?? "operator") === (old.source ?? "operator") &&
    holdsAll("forbids") &&
    holdsAll("commands") &&
    addsNo("while") &&
    addsNo("unless")
  );
}

const standingIn = (text: string) =>
  parseLedger(text)
    .map((ledger) => linesOf(ledger).filter((line) => line.kind === "standing"))
    .unwrapOr(undefined);

export function ledgerKeepsAll(before: string, after: string): boolean {
  const [old, next] = [standingIn(before), standingIn(after)];
  if (!next) return false;
  if (old)
    return old
      .filter(isProhibition)
      .every((line) => next.some((one) => one.key === line.key && keeps(line, one)));
  // A damaged ledger's prohibitions are unknown, so a repair must keep every item of its lists.
  const items = before.match(/^\s*[-*+] .*\S/gm) ?? [];
  return items.length > 0 && items.every((item) => after.includes(item.trim()));
}

const jsonRunbookSchema = z.looseObject({
  standing: z.optional(z.array(z.unknown())),
  actions: z.optional(z.record(z.string(), z.unknown())),
});
const DECLARED_PROHIBITION = /\{[^{}]*\bclass"?: *["']prohibition["'][^{}]*\}/g;
/** From the word to the end of the list that follows it. */
const ANSWERERS = /\banswerers\b[^\]}]*/g;

/** Code cannot be judged without running it, so the only edits of it that pass are a new prohibition and a repair. */
export function runbookKeepsAll(
  before: string,
  after: string,
  { prohibitions, fault }: GuardedWatch,
): boolean {
  const [old, next] = [before, after].map((text) => jsonRunbookSchema.safeParse(jsonOrNothing(text)).data);
  if (old && next)
    return (
      (old.standing ?? []).every((line) => next.standing?.some((one) => sameJson(line, one))) &&
      Object.entries(old.actions ?? {}).every(([name, action]) => sameJson(action, next.actions?.[name])) &&
      ["name", "conditions", "rules", "extends", "sinks", "answerers"].every((key) =>
        sameJson(old[key], next[key]),
      )
    );

  const declared: readonly string[] = before.match(DECLARED_PROHIBITION) ?? [];
  const withoutNew = after.replace(DECLARED_PROHIBITION, (line) => (declared.includes(line) ? line : ""));
  const bare = (code: string) => code.replace(/[\s,]+/g, " ").replace(/ ?([[\]{}]) ?/g, "$1");
  if (bare(withoutNew) === bare(before)) return true;
  if (fault?.in !== "runbook") return false;

  const times = (text: string, word: string) => text.split(word).length;
  const words = prohibitions.flatMap(({ key, forbids, commands = [] }) => [key, ...forbids, ...commands]);
  return (
    bare(String(after.match(ANSWERERS))) === bare(String(before.match(ANSWERERS))) &&
    [...words, "standing", "approval"].every((word) => after.includes(word) || !before.includes(word)) &&
    ["while", "unless", "//", "/*", "false"].every((word) => times(after, word) <= times(before, word))
  );
}
