import type { Ledger } from "@watch/core";
import { jsonOrNothing, tag } from "@watch/core/internal";
import { type LedgerLocation, revise } from "@watch/runtime/internal";
import * as z from "zod/mini";

const EXPORTS = "exports.json";
const KEPT = 8;
/** No key has a space, so this names no line. */
const PROSE = "the text between its lines";

/** A hash of each line of a ledger, by its key. */
export type Outline = ReadonlyMap<string, string>;

const exportsSchema = z.object({
  format: z.literal(1),
  exports: z.array(z.array(z.tuple([z.string(), z.string()]))),
});

export function outlineOf({ sections }: Ledger): Outline {
  const blocks = sections.flatMap((section) => section.blocks);
  const lines = blocks.flatMap(({ line, raw }) => (line ? [[line.key, tag(plain(raw))] as const] : []));
  const prose = blocks.flatMap(({ line, raw }) => (line ? [] : [raw]));
  return new Map([...lines, [PROSE, tag(prose.join("").replace(/\s+/g, ""))]]);
}

export function outlineOfDamaged(text: string): Outline {
  return new Map([[PROSE, tag(text)]]);
}

/** An editor may change line endings, and trim the ends of lines. */
function plain(raw: string): string {
  return raw
    .split(/\r\n?|\n/)
    .map((line) => line.trimEnd())
    .join("\n")
    .trim();
}

export function differences(a: Outline, b: Outline): string[] {
  return [...new Set([...a.keys(), ...b.keys()])].filter((key) => a.get(key) !== b.get(key));
}

/**
 * The changes in the store that `edited` would undo. A file does not say which export it came from,
 * so it is taken to be from the one most like it.
 */
export function wouldLose(stored: Outline, edited: Outline, exports: readonly Outline[]): string[] {
  const [base = new Map()] = exports.toSorted(
    (a, b) => differences(a, edited).length - differences(b, edited).length,
  );
  return differences(base, stored).filter((key) => edited.get(key) !== stored.get(key));
}

/** The latest exports, newest first. Unreadable notes count as none, which only makes an import stricter. */
export async function loadExports({
  store,
  watch,
}: LedgerLocation): Promise<{ exports: Outline[]; version: string | undefined }> {
  const stored = await store.load(watch, EXPORTS);
  const exports = exportsSchema.safeParse(jsonOrNothing(stored?.text ?? "")).data?.exports ?? [];
  return { exports: exports.map((entries) => new Map(entries)), version: stored?.version };
}

export function noteExport(home: LedgerLocation, outline: Outline): Promise<void> {
  return revise(home, async () => {
    const { exports, version } = await loadExports(home);
    const kept = [outline, ...exports.filter((old) => differences(old, outline).length > 0)].slice(0, KEPT);
    const text = JSON.stringify({ format: 1, exports: kept.map((one) => [...one]) });
    return { result: undefined, writes: [{ document: EXPORTS, text, version }] };
  });
}
