import { classFields } from "./class-fields.ts";
import { PASS_CLASS } from "./classes.ts";
import { type Ledger, linesOf } from "./ledger.ts";
import type { Line } from "./line.ts";
import { type BuiltInClasses, builtInRules, type RuleSet } from "./rules.ts";

/** A line with its fields as its class's schema reads them. */
export type Member<Fields, Of = Line> = Of extends Line ? Omit<Of, "fields"> & { fields: Fields } : never;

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
  const lineClass = [...rules.classes, PASS_CLASS].find((known) => known.name === name);
  if (!lineClass) return [];
  return linesOf(ledger)
    .filter((line) => line.class === name)
    .flatMap((line) =>
      classFields(lineClass, line.fields)
        .map((fields) => [{ ...line, fields }])
        .unwrapOr([]),
    );
}
