import { binds, type Line } from "@watch/core";
import type { Bookkeeping } from "../books/bookkeeping.ts";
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
