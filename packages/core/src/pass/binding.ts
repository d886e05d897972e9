import { own } from "../json.ts";
import { type Ledger, linesOf } from "../ledger/ledger.ts";
import type { Line, StandingLine } from "../ledger/line.ts";

/** Each condition as it was measured for this pass. `null`, or absent, is cannot-measure. */
export type Conditions = Readonly<Record<string, boolean | null>>;

/** Whether a standing line holds just now. In doubt, a prohibition binds and a directive is not followed. */
export function binds(line: StandingLine, conditions: Conditions): boolean {
  if (line.while === undefined) return true;
  return own(conditions, line.while) ?? (line.exempt || line.forbids.length > 0);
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

/** Every line that binds, and whose `forbids` names the action, its subject, or the two together. */
export function prohibitionsAgainst(
  lines: readonly Line[],
  { action, subject }: { action: string; subject?: string | undefined },
  conditions: Conditions = {},
): StandingLine[] {
  const names =
    subject === undefined ? [action] : [action, subject, `${action} ${subject}`, `${action}:${subject}`];
  const isNamed = (pattern: string) => names.some((name) => nameMatches(pattern, name));
  return lines
    .filter((line) => line.kind === "standing")
    .filter((line) => binds(line, conditions) && line.forbids.flatMap(readings).some(isNamed));
}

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
function wildcardMatches(pattern: string, name: string): boolean {
  const [first = "", ...middle] = pattern.split("*");
  const last = middle.pop();
  if (last === undefined) return pattern === name;
  let at = name.startsWith(first) ? first.length : -1;
  for (const part of middle) {
    const found = at < 0 ? -1 : name.indexOf(part, at);
    at = found < 0 ? -1 : found + part.length;
  }
  return at >= 0 && name.slice(at).endsWith(last);
}
