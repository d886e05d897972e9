import * as z from "zod/mini";
import { exceedsBytes } from "../text.ts";
import { copyLine, type Line, lineSchema } from "./line.ts";

export const LEDGER_FORMAT = 1;
export const MAX_LEDGER_BYTES = 32 * 1024 * 1024;

/** What a heading means for the bullets under it. */
const placeSchema = z.object({
  kind: z.enum(["protocol", "standing", "situational", "record"]),
  kindName: z.optional(z.string()),
  /** `null` directly under a kind's heading, and under one that names no known class. */
  class: z.nullable(z.string()),
  exempt: z.boolean(),
  inWakePrompt: z.boolean(),
});
export type Place = z.infer<typeof placeSchema>;

/** A ledger line with the bytes that it was read from, or one line of any other text. */
const blockSchema = z.object({
  raw: z.string(),
  line: z.optional(lineSchema),
  /** What was not understood in it, each with its fix. */
  faults: z.optional(z.array(z.object({ code: z.string(), message: z.string() }))),
});
export type Block = z.infer<typeof blockSchema>;
export type Fault = NonNullable<Block["faults"]>[number];

const sectionSchema = z.object({
  /** The heading as written, with the comment that declares it. Empty above the first heading. */
  heading: z.string(),
  place: z.nullable(placeSchema),
  blocks: z.array(blockSchema),
});
export type Section = z.infer<typeof sectionSchema>;

const ledgerShape = z.object({
  format: z.literal(LEDGER_FORMAT),
  name: z.string(),
  newline: z.enum(["\n", "\r\n", "\r"]),
  sections: z.array(sectionSchema),
});
/** A ledger as plain JSON: the file in order, so that whatever nobody changed keeps its bytes. */
export type Ledger = z.infer<typeof ledgerShape>;
export const ledgerSchema: z.ZodMiniType<Ledger> = ledgerShape;

/** A copy of every line, in the order of the file. */
export function linesOf(ledger: Ledger): Line[] {
  const lines: Line[] = [];
  for (const { blocks } of ledger.sections)
    for (const { line } of blocks) if (line) lines.push(copyLine(line));
  return lines;
}

export function findLine(ledger: Ledger, key: string): Line | undefined {
  for (const { blocks } of ledger.sections) {
    const found = blocks.find((block) => block.line?.key === key);
    if (found?.line) return copyLine(found.line);
  }
  return undefined;
}

/** The Markdown form. `parseLedger` gives the same ledger back. */
export function renderLedger(ledger: Ledger): string {
  return ledger.sections.map(renderSection).join("");
}

/** Whether the Markdown form is over `max` bytes. It is rendered only when its length cannot tell. */
export function ledgerExceeds(ledger: Ledger, max: number): boolean {
  let length = 0;
  for (const { heading, blocks } of ledger.sections) {
    length += heading.length;
    for (const { raw } of blocks) length += raw.length;
  }
  return length * 3 > max && exceedsBytes(renderLedger(ledger), max);
}

export function renderSection({ heading, blocks }: Section): string {
  return heading + blocks.map((block) => block.raw).join("");
}
