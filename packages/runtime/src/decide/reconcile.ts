import { type Ledger, linesOf, type WatchError } from "@watch/core";
import { SECOND } from "@watch/core/internal";
import { err, type Result } from "neverthrow";
import type { LedgerLocation } from "../engine/ledger.ts";
import { type Bookkeeping, type Decision, withEdits, withReasons } from "../model/bookkeeping.ts";
import { LEDGER } from "../model/names.ts";
import { interventionLine } from "./interventions.ts";
import { pingsFromLines } from "./ping-lines.ts";
import { applyPings } from "./pings.ts";

const LEDGER_DAMAGED = "watch:ledger-damaged";
const LOOK_AGAIN = 30 * SECOND;

export type Synced = Decision & { ledger: Result<Ledger, WatchError> };

export function syncDueAt({ ledgerFault, edits }: Bookkeeping): number | undefined {
  return ledgerFault ? ledgerFault.retryAt : edits.length > 0 ? 0 : undefined;
}

/** Stops all acting, and tells the operator once. */
export function damaged(
  book: Bookkeeping,
  error: WatchError,
  { store, watch }: LedgerLocation,
  now: number,
): Synced {
  const { message } = error;
  const faulty = {
    ...book,
    ledgerFault: { message, retryAt: now + Math.min(LOOK_AGAIN, book.profile.interval ?? LOOK_AGAIN) },
  };
  if (book.ledgerFault) return { book: faulty, lazy: true, ledger: err(error) };

  const draft = {
    key: LEDGER_DAMAGED,
    severity: "critical",
    report: `Nothing will act until the ledger is mended; polling goes on. ${message}`,
    evidence: [{ subject: LEDGER, value: error.code, source: store.locate?.(watch, LEDGER) ?? "the store" }],
  } as const;
  const pinged = applyPings(faulty, [{ type: "raise", draft }], now);
  return {
    book: pinged.book,
    journal: [{ event: "damaged", document: LEDGER, reason: message }, ...pinged.journal],
    ledger: err(error),
  };
}

/** After the ledger or the bookkeeping was lost, each is restored from the other. */
export function resume(before: Bookkeeping, ledger: Ledger, now: number): Decision {
  let book = before;
  if (!book.hasLedger) {
    const lines = linesOf(ledger);
    book = { ...book, hasLedger: true, pings: pingsFromLines(book.pings, lines, now) };
    if (book.passedAt === null && lines.some(({ key }) => key.startsWith("board:"))) {
      book = withReasons(book, [
        { event: "start", reason: "the bookkeeping was lost, so a change may have gone untold" },
      ]);
    }
  }
  if (!book.ledgerFault) return { book };
  const open = book.interventions
    .filter(({ state }) => state === "open")
    .map((record) => interventionLine(record, book.watch));
  return applyPings(
    withEdits({ ...book, ledgerFault: null }, open),
    [{ type: "resolve", key: LEDGER_DAMAGED }],
    now,
  );
}
