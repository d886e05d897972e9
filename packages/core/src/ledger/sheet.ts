import { BULLET, clings } from "../markdown/scan.ts";
import { writeLine } from "../markdown/write-line.ts";
import type { Block, Ledger, Section } from "./ledger.ts";
import type { Line } from "./line.ts";

/** A scratch copy of a ledger in which the given keys can be found and changed in constant time. */
export function openSheet(ledger: Ledger, keys: ReadonlySet<string>) {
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

  const close = (): Ledger => {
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

  return { get: (key: string) => slots.get(key)?.block, put, remove, close };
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
