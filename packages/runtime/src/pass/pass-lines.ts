import { binds, type Line, type RuleSet } from "@watch/core";
import { classFields } from "@watch/core/internal";
import type { Bookkeeping } from "../bookkeeping.ts";
import type { PassLine } from "./pass.ts";
import { outranking, type Remeasured } from "./remeasure.ts";

/** A line with what this pass measured about it. */
export function passLine(
  line: Line,
  { conditions, documents }: Remeasured,
  book: Bookkeeping,
): PassLine<Line["fields"]> {
  if (line.kind !== "standing") return { ...line, binds: false };
  const outrankedBy = outranking(line, documents, book);
  return { ...line, binds: binds(line, conditions), ...(outrankedBy && { outrankedBy }) };
}

/** The lines of a class, with their fields as its schema reads them. One whose fields do not fit is left out. */
export function ofClass(
  lines: readonly PassLine<Line["fields"]>[],
  name: string,
  rules: RuleSet<unknown>,
): PassLine[] {
  const lineClass = rules.classes.find((known) => known.name === name);
  const members = lines.filter((line) => line.class === name);
  if (!lineClass) return members;
  return members.flatMap((line) =>
    classFields(lineClass, line.fields)
      .map((fields) => [{ ...line, fields }])
      .unwrapOr([]),
  );
}
