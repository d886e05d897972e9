import { own } from "../json.ts";
import type { StandingLine } from "../ledger/line.ts";

/** Each condition as it was measured for this pass. `null`, or absent, is cannot-measure. */
export type Conditions = Readonly<Record<string, boolean | null>>;

/** Whether a standing line holds just now. In doubt, a DO-NOT binds and a DO is not followed. */
export function binds(line: StandingLine, conditions: Conditions): boolean {
  if (line.while === undefined) return true;
  return own(conditions, line.while) ?? (line.exempt || line.forbids.length > 0);
}

/** Whether a line's `forbids` names the action, its subject, or the two together. */
export function forbids(
  line: StandingLine,
  { action, subject }: { action: string; subject?: string | undefined },
): boolean {
  const names =
    subject === undefined ? [action] : [action, subject, `${action} ${subject}`, `${action}:${subject}`];
  return line.forbids
    .flatMap(readings)
    .some((pattern) => names.some((name) => matches(fold(pattern), fold(name))));
}

/** A pattern as it is, and without the punctuation that people type around the items of a list. */
function readings(pattern: string): string[] {
  const [listed = ""] = pattern.split("<!--", 1);
  const bare = listed.split(";").map((item) => item.trim().replace(/^[["'“‘]{1,2}|[\]"'”’.]{1,3}$/g, ""));
  return [pattern, ...bare.filter((item) => item !== "")];
}

const fold = (text: string) => text.trim().toLowerCase();

/** `*` stands for any run of characters. The pattern comes from the ledger, so it is never a regular expression. */
function matches(pattern: string, name: string): boolean {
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
