import { readFileSync, statSync } from "node:fs";
import { type Ledger, orThrow, parseLedger, type Retired, WatchError } from "@watch/core";
import { decodeText, fail, formatTime, MAX_LEDGER_BYTES, oneLine, quote, tag } from "@watch/core/internal";
import type { Stored } from "@watch/runtime";
import { LEDGER, type LedgerLocation, reviseLedger } from "@watch/runtime/internal";
import { ok } from "neverthrow";
import {
  differences,
  loadExports,
  noteExport,
  type Outline,
  outlineOf,
  outlineOfDamaged,
  wouldLose,
} from "./ledger-exports.ts";
import { ledgerHome } from "./ledger-home.ts";
import { noLedger } from "./ledger-read.ts";
import type { Project } from "./project.ts";

/** The ledger's exact text, even if it is damaged. */
export async function exportLedger(project: Project, watch: string): Promise<string> {
  const home = await ledgerHome(project, watch);
  const { text } = await storedLedger(home);
  await noteExport(
    home,
    parseLedger(text, home.rules).match(outlineOf, () => outlineOfDamaged(text)),
  );
  return text;
}

/** Replaces the ledger with an edited export. What it removes or rewrites is retired on the word of `by`, whoever its source. */
export async function importLedger(
  project: Project,
  watch: string,
  { file, by }: { file: string; by: string },
): Promise<{ imported: true; retired: string[] }> {
  if (by.trim() === "") throw new WatchError("usage", "--by is empty. Say on whose word it is imported.");
  const home = await ledgerHome(project, watch);
  const text = readEdited(file);
  const edited = orThrow(
    parseLedger(text, home.rules).mapErr(
      ({ code, message }) => new WatchError(code, `${quote(file)} was not imported. ${message}`),
    ),
  );
  const stored = await storedLedger(home);
  const { exports } = await loadExports(home);
  if (parseLedger(stored.text, home.rules).isErr()) {
    await repair(home, stored, text, exports);
    return { imported: true, retired: [] };
  }

  const outline = outlineOf(edited);
  const { retired } = orThrow(
    await reviseLedger(home, (ledger) => {
      const before = outlineOf(ledger);
      const lost = wouldLose(before, outline, exports);
      if (lost.length === 0) return ok({ ledger: edited, retired: displaced(ledger, before, outline, by) });
      return fail(
        "stale-export",
        `The import would undo what the ledger has gained since that export: ${oneLine(lost.join(", "), 500)}. Run \`watchctl ledger export ${watch}\`, and edit that. To remove such a line, use \`watchctl ledger retire\`.`,
      );
    }),
  );
  await noteExport(home, outline);
  return { imported: true, retired: retired.map(({ key }) => key) };
}

function displaced({ sections }: Ledger, before: Outline, after: Outline, by: string): Retired[] {
  const at = formatTime(Date.now());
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
    `The damaged ledger is not the one that was exported. Run \`watchctl ledger export ${watch}\`, and edit that.`,
  );
  if (exports.every((one) => differences(one, outlineOfDamaged(stored.text)).length > 0)) throw stale;
  const aside = `ledger.damaged-${tag(stored.text)}.md`;
  const { outcome } = await store.commit(watch, [
    { document: aside, text: stored.text, version: (await store.load(watch, aside))?.version },
    { document: LEDGER, text, version: stored.version },
  ]);
  if (outcome !== "committed") throw stale;
}

async function storedLedger(home: LedgerLocation): Promise<Stored> {
  const stored = await home.store.load(home.watch, LEDGER);
  if (stored) return stored;
  throw noLedger(home);
}

function readEdited(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new WatchError("usage", `${quote(file)} is not a file. Check the path.`);
  // UTF-16 takes twice the room.
  if (stats.size > 2 * MAX_LEDGER_BYTES)
    throw new WatchError("too-large", `${quote(file)} is too large to be a ledger. Check the path.`);
  const text = decodeText(readFileSync(file));
  if (text.trim() === "")
    throw new WatchError("usage", `${quote(file)} is empty. Export the ledger to it, then edit it.`);
  return text;
}
