import * as z from "zod/mini";
import { sectionOf, withDeclarations, withSection } from "../markdown/layout.ts";
import type { Instant } from "../time.ts";
import { BUILT_IN_CLASSES, headingFor, type LineClass, OTHER, otherClass } from "./classes.ts";
import { protects } from "./exemption.ts";
import type { Ledger } from "./ledger.ts";
import { type Line, lineSchema, sameFact } from "./line.ts";
import type { Retired } from "./retired.ts";
import { openSheet } from "./sheet.ts";
import { effectOf, retiredFrom } from "./supersede.ts";

/** A decided change to one key, which can be stored and applied later, by any process, more than once. */
export const editSchema = z.object({
  key: z.string(),
  /** `null` retires the line. */
  line: z.nullable(lineSchema),
  /** The line that the editor saw, `null` for none. If the file now differs, the file wins. */
  seen: z.optional(z.nullable(lineSchema)),
  by: z.optional(z.string()),
  withdrawal: z.optional(z.boolean()),
  /** When it was decided, in milliseconds. What it retires gets this time, so a replay writes the same history. */
  at: z.optional(z.number()),
});
export type Edit = z.infer<typeof editSchema>;

export interface Edited {
  ledger: Ledger;
  retired: Retired[];
  /** The edits that lost to the file. */
  overruled: Edit[];
}

type Classes = { classes: readonly LineClass[] };

/** Applies edits in order, in time linear in the ledger and the edits together. */
export function applyEdits(
  original: Ledger,
  edits: readonly Edit[],
  now: Instant,
  rules: Classes = { classes: BUILT_IN_CLASSES },
): Edited {
  const ledger = edits.reduce(
    (soFar, { line }) => (line ? withSection(soFar, classOf(line, rules), rules) : soFar),
    withDeclarations(original, rules),
  );
  if (edits.length === 0) return { ledger, retired: [], overruled: [] };
  const sheet = openSheet(ledger, new Set(edits.map(({ key }) => key)));
  const retired: Retired[] = [];
  const overruled: Edit[] = [];

  for (const edit of edits) {
    const old = sheet.get(edit.key);
    const effect = edit.line ? effectOf(old?.line, edit.line, now, edit.withdrawal) : "retired";
    if (effect === "unchanged" || effect === "outdated" || (effect === "retired" && !old)) continue;
    if (fileWins(old?.line, edit)) {
      overruled.push(edit);
      continue;
    }
    if (old && (effect === "superseded" || effect === "retired"))
      retired.push(retiredFrom(old, effect, edit.by, edit.at ?? now));
    if (edit.line) sheet.put(edit.line, sectionOf(ledger, classOf(edit.line, rules)));
    else sheet.remove(edit.key);
  }
  return { ledger: sheet.close(), retired, overruled };
}

function fileWins(inFile: Line | undefined, { line, seen, by }: Edit): boolean {
  if (inFile && protects(inFile, line, by)) return true;
  if (seen === undefined) return false;
  return inFile && seen ? !sameFact(inFile, seen) : Boolean(inFile) !== Boolean(seen);
}

/** An edit carries all that its heading needs, so a process without the rule set can apply it. */
function classOf(line: Line, { classes }: Classes): LineClass {
  const { kind, kindName } = line;
  if (line.class === OTHER) return otherClass(kind, kindName);
  const { exempt, inWakePrompt } = kind === "standing" ? line : { exempt: false, inWakePrompt: false };
  const known = classes.find(({ name }) => name === line.class);
  return {
    name: line.class,
    heading: known?.heading ?? headingFor(line.class),
    kind,
    kindName,
    exempt,
    inWakePrompt,
  };
}
