import { binds, type Ledger, type Line, linesOf, type Reading, type StandingLine } from "@watch/core";
import { own } from "@watch/core/internal";
import type { Bookkeeping } from "../model/bookkeeping.ts";
import { type Declaring, unwrittenLines } from "../model/declared-lines.ts";
import type { CitedDocument, PassLine, Remeasured } from "../model/pass.ts";
import type { Reason } from "../model/reason.ts";

export function standingLines(ledger: Ledger): StandingLine[] {
  return linesOf(ledger).filter((line) => line.kind === "standing");
}

/** The document that has changed since a line was written from it, and so outranks the line. */
export function outranking(
  line: StandingLine,
  documents: readonly CitedDocument[],
  { measured }: Bookkeeping,
): CitedDocument | undefined {
  const document = documents.find(({ path }) => path === line.cites?.path);
  const writtenFrom =
    line.cites?.hash ??
    measured.documents.find(({ path }) => path === document?.path)?.first ??
    document?.hash;
  return document?.hash === writtenFrom ? undefined : document;
}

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

/** What is news in a re-measurement, and the record to compare the next one with. */
export function newsIn(
  found: Remeasured,
  ledger: Ledger,
  book: Bookkeeping,
): { reasons: Reason[]; measured: Bookkeeping["measured"] } {
  const before = book.measured;
  const reasons: Reason[] = [];
  for (const [condition, holds] of Object.entries(found.conditions)) {
    const was = own(before.conditions, condition);
    const reason = `${condition} ${holds === null ? "cannot be measured" : `is now ${holds}`}`;
    if (was !== undefined && was !== holds) reasons.push({ event: "condition", reason, condition, holds });
  }

  const outranked = new Set(standingLines(ledger).map((line) => outranking(line, found.documents, book)));
  const documents = found.documents.map((document) => {
    const { path, hash } = document;
    const known = before.documents.find((seen) => seen.path === path);
    const reason =
      document.text === null
        ? `${path} cannot be read`
        : `${path} has changed, and outranks the line that cites it`;
    if (outranked.has(document) && known?.last !== hash) reasons.push({ event: "document", reason, path });
    return { path, first: known?.first ?? hash, last: hash };
  });

  for (const { id, verdict } of found.dispatches ?? []) {
    const was = before.dispatches.find((seen) => seen.id === id)?.verdict;
    const notable =
      verdict === "silent" || verdict === "wedged" || (verdict === "finished" && was !== undefined);
    if (notable && was !== verdict)
      reasons.push({ event: "dispatch", reason: `${id} is ${verdict}`, dispatch: id, verdict });
  }
  return {
    reasons,
    measured: { conditions: found.conditions, documents, dispatches: found.dispatches ?? before.dispatches },
  };
}

/** Yes or no from a condition's reading, or `null` if it cannot be measured. */
export function holds(reading: Reading): boolean | null {
  if (!reading.measured) return null;
  if (typeof reading.value === "boolean") return reading.value;
  return reading.exit === 0 ? true : reading.exit === 1 ? false : null;
}

/** The ledger's standing lines, and the declared ones that it lacks. */
export function bindingLines(book: Bookkeeping, runbook: Declaring, ledger: Ledger): StandingLine[] {
  const lines = standingLines(ledger);
  return [...lines, ...unwrittenLines(book, runbook, lines).filter((line) => line.kind === "standing")];
}
