import type { Objection } from "./admission.ts";
import { UNCLASSED } from "./classes.ts";
import { isExempt, type Line, OPERATOR } from "./line.ts";

/** Why an exempt line may not be rewritten as `next`, or retired if `next` is `null`. `undefined` if it may. */
export function protects(line: Line, next: Line | null, by: string | undefined): Objection | undefined {
  if (!isExempt(line)) return undefined;
  if (next && next.class !== line.class && line.class !== UNCLASSED) {
    return {
      code: "key-taken",
      reason: `The key belongs to a ${line.class}, which no other class can replace.`,
      remedy: "Choose another key.",
    };
  }
  const source = line.source ?? OPERATOR;
  if (by === source) return undefined;
  return {
    code: "needs-source",
    reason: `The ${line.class} line ${line.key} changes only on the word of its source, ${source}.`,
    remedy: `If ${source} has said so, give by: ${source}.`,
  };
}
