import {
  type Clock,
  type Ledger,
  orThrow,
  parseLedger,
  type Retired,
  systemClock,
  WatchError,
} from "@watch/core";
import { fail, formatTime, jsonOrNothing, oneLine, tag, toResult } from "@watch/core/internal";
import { ok, type Result } from "neverthrow";
import * as z from "zod/mini";
import { revise } from "../engine/documents.ts";
import { type LedgerLocation, reviseLedger } from "../engine/ledger.ts";
import { LEDGER } from "../model/names.ts";
import type { Stored } from "../ports/store.ts";
import { type LedgerOptions, locationOf, noLedger } from "./ledger.ts";

/**
 * The ledger's exact text, even if it is damaged, for a person to edit. The store notes what was
 * exported, so that `importLedger` can tell that person's edits from what the ledger has gained since.
 */
export function exportLedger(watch: string, options: LedgerOptions): Promise<Result<string, WatchError>> {
  return toResult(async () => {
    const location = locationOf(watch, options);
    const { text } = await storedLedger(location);
    await noteExport(
      location,
      parseLedger(text, location.rules).match(outlineOf, () => outlineOfDamaged(text)),
    );
    return text;
  });
}

/**
 * Replaces the ledger with an edited export, and gives the keys of the lines that it removed or rewrote.
 * Those are retired on the word of `by`, whoever their source. Nothing is written if `text` is not a
 * ledger, or if it would undo a change made since the export (`stale-export`).
 *
 * @example importLedger("deploy", exported.replace("Friday", "Monday"), { store, by: "operator" })
 */
export function importLedger(
  watch: string,
  text: string,
  { by, clock = systemClock, ...options }: LedgerOptions & { by: string; clock?: Clock },
): Promise<Result<{ retired: string[] }, WatchError>> {
  return toResult(async () => {
    if (!by?.trim()) throw new WatchError("usage", "`by` is empty. Say on whose word it is imported.");
    const location = locationOf(watch, options);
    const edited = orThrow(parseLedger(text, location.rules));
    const stored = await storedLedger(location);
    const { exports } = await loadExports(location);
    if (parseLedger(stored.text, location.rules).isErr()) {
      await repair(location, stored, text, exports);
      return { retired: [] };
    }

    const outline = outlineOf(edited);
    const { retired } = orThrow(
      await reviseLedger(location, (ledger) => {
        const before = outlineOf(ledger);
        const lost = wouldLose(before, outline, exports);
        if (lost.length === 0)
          return ok({
            ledger: edited,
            retired: displaced(ledger, before, outline, by, formatTime(clock.now())),
          });
        return fail(
          "stale-export",
          `The import would undo what the ledger has gained since that export: ${oneLine(lost.join(", "), 500)}. ${exportAgain(watch)} To remove such a line, retire it.`,
        );
      }),
    );
    await noteExport(location, outline);
    return { retired: retired.map(({ key }) => key) };
  });
}

const exportAgain = (watch: string) =>
  `Export it again, as with \`watchctl ledger export ${watch}\`, and edit that.`;

function displaced({ sections }: Ledger, before: Outline, after: Outline, by: string, at: string): Retired[] {
  return sections.flatMap(({ blocks }) =>
    blocks.flatMap(({ line, raw }): Retired[] =>
      line && before.get(line.key) !== after.get(line.key)
        ? [
            {
              key: line.key,
              class: line.class,
              how: after.has(line.key) ? "superseded" : "retired",
              at,
              by,
              raw,
            },
          ]
        : [],
    ),
  );
}

/** A damaged ledger has no lines to retire, so all of it is kept beside the new one. */
async function repair(
  { store, watch }: LedgerLocation,
  stored: Stored,
  text: string,
  exports: readonly Outline[],
): Promise<void> {
  const stale = new WatchError(
    "stale-export",
    `The damaged ledger is not the one that was exported. ${exportAgain(watch)}`,
  );
  if (exports.every((one) => differences(one, outlineOfDamaged(stored.text)).length > 0)) throw stale;
  const aside = `ledger.damaged-${tag(stored.text)}.md`;
  const { outcome } = await store.commit(watch, [
    { document: aside, text: stored.text, version: (await store.load(watch, aside))?.version },
    { document: LEDGER, text, version: stored.version },
  ]);
  if (outcome !== "committed") throw stale;
}

async function storedLedger(location: LedgerLocation): Promise<Stored> {
  const stored = await location.store.load(location.watch, LEDGER);
  if (stored) return stored;
  throw noLedger(location.watch);
}

const EXPORTS = "exports.json";
const KEPT = 8;
/** No key has a space, so this names no line. */
const PROSE = "the text between its lines";

/** A hash of each line of a ledger, by its key. */
type Outline = ReadonlyMap<string, string>;

const exportsSchema = z.object({
  format: z.literal(1),
  exports: z.array(z.array(z.tuple([z.string(), z.string()]))),
});

function outlineOf({ sections }: Ledger): Outline {
  const blocks = sections.flatMap((section) => section.blocks);
  const lines = blocks.flatMap(({ line, raw }) => (line ? [[line.key, tag(plain(raw))] as const] : []));
  const prose = blocks.flatMap(({ line, raw }) => (line ? [] : [raw]));
  return new Map([...lines, [PROSE, tag(prose.join("").replace(/\s+/g, ""))]]);
}

function outlineOfDamaged(text: string): Outline {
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

function differences(a: Outline, b: Outline): string[] {
  return [...new Set([...a.keys(), ...b.keys()])].filter((key) => a.get(key) !== b.get(key));
}

/**
 * The changes in the store that `edited` would undo. A file does not say which export it came from,
 * so it is taken to be from the one most like it.
 */
function wouldLose(stored: Outline, edited: Outline, exports: readonly Outline[]): string[] {
  const [base = new Map()] = exports.toSorted(
    (a, b) => differences(a, edited).length - differences(b, edited).length,
  );
  return differences(base, stored).filter((key) => edited.get(key) !== stored.get(key));
}

/** The latest exports, newest first. Unreadable notes count as none, which only makes an import stricter. */
async function loadExports({
  store,
  watch,
}: LedgerLocation): Promise<{ exports: Outline[]; version: string | undefined }> {
  const stored = await store.load(watch, EXPORTS);
  const exports = exportsSchema.safeParse(jsonOrNothing(stored?.text ?? "")).data?.exports ?? [];
  return { exports: exports.map((entries) => new Map(entries)), version: stored?.version };
}

function noteExport(location: LedgerLocation, outline: Outline): Promise<void> {
  return revise(location, async () => {
    const { exports, version } = await loadExports(location);
    const kept = [outline, ...exports.filter((old) => differences(old, outline).length > 0)].slice(0, KEPT);
    const text = JSON.stringify({ format: 1, exports: kept.map((one) => [...one]) });
    return { result: undefined, writes: [{ document: EXPORTS, text, version }] };
  });
}
