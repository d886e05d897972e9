import { own } from "../json.ts";
import { type Ledger, linesOf } from "../ledger/ledger.ts";
import type { Line, StandingLine } from "../ledger/line.ts";
import { wordsOf } from "./one-way-door.ts";

/** Each condition as it was measured for this pass. `null`, or absent, is cannot-measure. */
export type Conditions = Readonly<Record<string, boolean | null>>;

/** Whether a standing line holds just now. In doubt, a prohibition binds and a directive is not followed. */
export function binds(line: StandingLine, conditions: Conditions): boolean {
  if (line.while === undefined) return true;
  return (
    own(conditions, line.while) ?? (line.exempt || line.forbids.length > 0 || Boolean(line.commands?.length))
  );
}

/**
 * The first standing line that binds and refuses an action, if any does. A condition that is not given binds.
 *
 * @example forbiddenBy(ledger, { action: "rollback" }, { migrating: true })?.text
 */
export function forbiddenBy(
  ledger: Ledger,
  intended: { action: string; subject?: string | undefined },
  conditions: Conditions = {},
): StandingLine | undefined {
  return prohibitionsAgainst(linesOf(ledger), intended, conditions)[0];
}

/** Every line that binds, and whose `forbids` names the action, its subject, the two together, or the host's tool. */
export function prohibitionsAgainst(
  lines: readonly Line[],
  {
    action,
    subject,
    tool,
  }: { action?: string | undefined; subject?: string | undefined; tool?: string | undefined },
  conditions: Conditions = {},
): StandingLine[] {
  const both =
    action === undefined || subject === undefined ? [] : [`${action} ${subject}`, `${action}:${subject}`];
  const names = [action, subject, ...both].filter((name) => name !== undefined);
  // A tool must be named as one, or `forbids: *` would stop an agent from even reading.
  const namesTool = (pattern: string) =>
    tool !== undefined && TOOL.test(pattern) && nameMatches(pattern.replace(TOOL, ""), tool);
  const isNamed = (pattern: string) => namesTool(pattern) || names.some((name) => nameMatches(pattern, name));
  return lines
    .filter((line) => line.kind === "standing")
    .filter((line) => binds(line, conditions) && line.forbids.flatMap(readings).some(isNamed));
}

const TOOL = /^\s*tool:/i;

/** The lines that forbid a name which an action only adds words or an ending to, as `rollback-api` and `rollbacks` do. */
export function nearMisses(
  lines: readonly StandingLine[],
  action: string,
): { line: StandingLine; name: string }[] {
  const words = wordsOf(action).slice(0, 20);
  const runs = words.flatMap((_, from) =>
    words.slice(from).map((_, more) => words.slice(from, from + more + 1).join("")),
  );
  const stems = new Set(runs.map(stem));
  return lines.flatMap((line) => {
    const name = line.forbids.flatMap(readings).find((name) => stems.has(stem(wordsOf(name).join(""))));
    return name === undefined ? [] : [{ line, name }];
  });
}

const stem = (word: string) =>
  word.replace(/(?<=...)(?:ing|ion|ed|es|e|s)$/, "").replace(/(\p{L})\1$/u, "$1");

/** A pattern as it is, and without the punctuation that people type around the items of a list. */
function readings(pattern: string): string[] {
  const [listed = ""] = pattern.split("<!--", 1);
  const bare = listed.split(";").map((item) => item.trim().replace(/^[["'“‘]{1,2}|[\]"'”’.]{1,3}$/g, ""));
  return [pattern, ...bare.filter((item) => item !== "")];
}

const lowered = (name: string) => name.trim().toLowerCase();

/** The one spelling of a name, so that `rollBack`, `Roll-back` and `roll back` are all `rollback`. `v1-2` stays apart from `v12`. */
export function plainName(name: string): string {
  return lowered(name).replace(/(?<=\p{L})[\s_-]+(?=\p{L})/gu, "");
}

function nameMatches(pattern: string, name: string): boolean {
  return [lowered, hyphenated].some((spell) => wildcardMatches(spell(pattern), spell(name)));
}

/** With one hyphen between every two letters, all spellings of a name are equal, and `roll-*` still matches `rollBack`. */
const hyphenated = (name: string) =>
  lowered(name).replace(/(?<=[\p{L}*])[\s_-]+(?=[\p{L}*])|(?<=\p{L})(?=\p{L})/gu, "-");

/** `*` stands for any run of characters. The pattern comes from the ledger, so it is never a regular expression. */
export function wildcardMatches(pattern: string, name: string): boolean {
  if (!pattern.includes("*")) return pattern === name;
  const [first = "", ...middle] = pattern.split("*");
  const last = middle.pop() ?? "";
  let at = name.startsWith(first) ? first.length : -1;
  for (const part of middle) {
    const found = at < 0 ? -1 : name.indexOf(part, at);
    at = found < 0 ? -1 : found + part.length;
  }
  return at >= 0 && name.slice(at).endsWith(last);
}
