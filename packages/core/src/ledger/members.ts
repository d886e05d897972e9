import { classFields, type Fields, PASS_CLASS } from "./classes.ts";
import { type Ledger, linesOf } from "./ledger.ts";
import type { Line } from "./line.ts";
import { type BuiltInClasses, builtInRules, type RuleSet } from "./rules.ts";

/** A line with its fields as its class's schema reads them. */
export type Member<Typed, Of = Line> = Of extends Line ? Omit<Of, "fields"> & { fields: Typed } : never;

/**
 * The lines of one class, with typed fields. One whose fields do not fit the class is left out.
 *
 * @example membersOf(ledger, "legal-hold", rules).map(({ fields }) => fields.matter)
 */
export function membersOf<
  Classes = BuiltInClasses,
  Name extends keyof Classes & string = keyof Classes & string,
>(ledger: Ledger, name: Name, rules?: RuleSet<Classes>): Member<Classes[Name]>[];
export function membersOf(
  ledger: Ledger,
  name: string,
  rules: RuleSet<unknown> = builtInRules,
): Member<unknown>[] {
  return ofClass(linesOf(ledger), name, rules);
}

/** `membersOf` for any list of lines. Those of a class that the rule set does not know keep their fields as they are. */
export function ofClass<Of extends { class: string; fields: Fields }>(
  lines: readonly Of[],
  name: string,
  rules: RuleSet<unknown>,
): (Of & { fields: unknown })[] {
  const lineClass = [...rules.classes, PASS_CLASS].find((known) => known.name === name);
  const members = lines.filter((line) => line.class === name);
  if (!lineClass) return members;
  return members.flatMap((line) =>
    classFields(lineClass, line.fields)
      .map((fields) => [{ ...line, fields }])
      .unwrapOr([]),
  );
}
