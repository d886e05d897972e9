import * as z from "zod/mini";
import { sectionOf, withDeclarations, withSection } from "../markdown/layout.ts";
import { BULLET, clings } from "../markdown/scan.ts";
import { writeLine } from "../markdown/write-line.ts";
import type { Instant } from "../time.ts";
import { BUILT_IN_CLASSES, headingFor, type LineClass, OTHER, otherClass } from "./classes.ts";
import { protects } from "./exemption.ts";
import type { Block, Ledger, Section } from "./ledger.ts";
import { type Line, lineSchema, sameFact } from "./line.ts";
import type { Retired } from "./retired.ts";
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
  const editor = createEditor(ledger, new Set(edits.map(({ key }) => key)));
  const retired: Retired[] = [];
  const overruled: Edit[] = [];

  for (const edit of edits) {
    const old = editor.get(edit.key);
    const effect = edit.line ? effectOf(old?.line, edit.line, now, edit.withdrawal) : "retired";
    if (effect === "unchanged" || effect === "outdated" || (effect === "retired" && !old)) continue;
    if (fileWins(old?.line, edit)) {
      overruled.push(edit);
      continue;
    }
    if (old && (effect === "superseded" || effect === "retired"))
      retired.push(retiredFrom(old, effect, edit.by, edit.at ?? now));
    if (edit.line) editor.put(edit.line, sectionOf(ledger, classOf(edit.line, rules)));
    else editor.remove(edit.key);
  }
  return { ledger: editor.finish(), retired, overruled };
}

function fileWins(inFile: Line | undefined, { line, seen, by }: Edit): boolean {
  if (inFile && protects(inFile, line, by)) return true;
  if (seen === undefined) return false;
  return inFile && seen ? !sameFact(inFile, seen) : Boolean(inFile) !== Boolean(seen);
}

/**
 * The class of an edit's line, built from the line itself, so that a process without the rule set can write its
 * heading.
 */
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

/** Collects changes to the lines with the given keys, each in constant time. `finish` gives the changed ledger. */
function createEditor(ledger: Ledger, keys: ReadonlySet<string>) {
  type Slot = { section: Section; block: Block & { line: Line } };
  const slots = new Map<string, Slot>();
  const replaced = new Map<Block, Slot | null>();
  const added = new Map<Section, Map<string, Slot>>();
  const originals = new Map<string, Block>();

  for (const section of ledger.sections) {
    for (const block of section.blocks) {
      if (!block.line || !keys.has(block.line.key)) continue;
      slots.set(block.line.key, { section, block: { raw: block.raw, line: block.line } });
      originals.set(block.line.key, block);
    }
  }

  const remove = (key: string) => {
    const original = originals.get(key);
    if (original) replaced.set(original, null);
    originals.delete(key);
    const slot = slots.get(key);
    if (slot) added.get(slot.section)?.delete(key);
    slots.delete(key);
  };

  const put = (next: Line, sectionIndex: number) => {
    const old = slots.get(next.key);
    const line = old?.block.line.notes ? { ...next, notes: old.block.line.notes } : next;
    const was = old?.block.line;
    if (old && was?.class === line.class && was.kind === line.kind && was.kindName === line.kindName) {
      old.block = { raw: writeLine(line, ledger.newline, BULLET.exec(old.block.raw)?.[0]), line };
      const original = originals.get(line.key);
      if (original) replaced.set(original, old);
      return;
    }
    remove(line.key);
    const section = ledger.sections[sectionIndex];
    if (!section) throw new Error(`The ledger has no heading for the class ${line.class}.`);
    const slot = { section, block: { raw: writeLine(line, ledger.newline), line } };
    slots.set(line.key, slot);
    added.set(section, (added.get(section) ?? new Map<string, Slot>()).set(line.key, slot));
  };

  const finish = (): Ledger => {
    if (replaced.size + added.size === 0) return ledger;
    const sections = ledger.sections.map((section) => {
      const blocks: Block[] = [];
      let gap: number | undefined;
      for (const block of section.blocks) {
        const slot = replaced.get(block);
        if (slot === null) {
          gap ??= blocks.length;
          continue;
        }
        const kept = slot?.block ?? block;
        if (gap !== undefined && kept.raw.trim() !== "") {
          // An empty comment is Markdown's own way to keep two blocks apart.
          if (clings(kept.raw)) blocks.splice(gap, 0, { raw: `<!-- -->${ledger.newline}` });
          gap = undefined;
        }
        blocks.push(kept);
      }
      const appended = [...(added.get(section)?.values() ?? [])].map(({ block }) => block);
      return append({ ...section, blocks }, appended, ledger.newline);
    });
    return { ...ledger, sections };
  };

  return { get: (key: string) => slots.get(key)?.block, put, remove, finish };
}

/** New lines go after a section's last text, and before the blank lines that end it. */
function append(section: Section, lines: readonly Block[], newline: string): Section {
  if (lines.length === 0) return section;
  const ended = (raw: string) => (/[\r\n]$/.test(raw) ? raw : raw + newline);
  const end = section.blocks.findLastIndex(({ raw }) => raw.trim() !== "") + 1;
  const last = section.blocks[end - 1];
  const before = last ? [...section.blocks.slice(0, end - 1), { ...last, raw: ended(last.raw) }] : [];
  return {
    ...section,
    heading: ended(section.heading),
    blocks: before.concat(lines, section.blocks.slice(end)),
  };
}
