import { type Ledger, linesOf, WatchError } from "@watch/core";
import { applyEdits, exceedsBytes, MAX_LEDGER_BYTES, ownKey, SECOND } from "@watch/core/internal";
import { err, ok, type Result } from "neverthrow";
import { type Bookkeeping, withEdits, withReasons } from "../books/bookkeeping.ts";
import type { Decision } from "../books/books.ts";
import type { Entry } from "../books/journal.ts";
import { declareLines } from "../pass/declared-lines.ts";
import { interventionLine, reconcileInterventions } from "../pass/intervention-records.ts";
import { pingLine, pingsFromLines } from "../pings/ping-lines.ts";
import { applyPings } from "../pings/pinging.ts";
import type { Run } from "../running/run.ts";
import { LEDGER } from "../store/names.ts";
import { type LedgerHome, ledgerWrites, readStoredLedger } from "./ledger-store.ts";

const LEDGER_DAMAGED = "watch:ledger-damaged";
const LOOK_AGAIN = 30 * SECOND;

type Synced = Decision & { ledger: Result<Ledger, WatchError> };

export function syncDueAt({ ledgerFault, edits }: Bookkeeping): number | undefined {
  return ledgerFault ? ledgerFault.retryAt : edits.length > 0 ? 0 : undefined;
}

/** Applies the committed edits to a fresh read of the ledger, takes in what people did to it, and gives the result. */
export async function syncLedger({ books, home, runbook }: Run): Promise<Result<Ledger, WatchError>> {
  const synced = await books.update(async (before, now): Promise<Synced> => {
    const loaded = await readStoredLedger(home);
    if (loaded.isErr()) return damaged(before, loaded.error, home, now);
    const { ledger, stored } = loaded.value;
    if (!stored && before.hasLedger) {
      const message =
        "The ledger is missing. Restore it from a copy, or start a new one with `watchctl ledger add`.";
      return damaged(before, new WatchError("damaged-ledger", message), home, now);
    }

    const resumed = resume(before, ledger, now);
    const first = applyEdits(ledger, resumed.book.edits, now, home.rules);
    const lines = linesOf(first.ledger);
    const keys = new Set(lines.map(({ key }) => key));
    const unlisted = resumed.book.pings.incidents.filter(
      ({ message }) => !keys.has(ownKey("ping", message.key)),
    );
    const declared = declareLines(reconcileInterventions(resumed.book, lines, now), runbook, lines, now);
    const second = applyEdits(
      first.ledger,
      [...declared.edits, ...unlisted.map((open) => pingLine(open, resumed.book.pings))],
      now,
      home.rules,
    );

    const writes = await ledgerWrites(home, stored, {
      ledger: second.ledger,
      retired: [...first.retired, ...second.retired],
    });
    if (writes.some(({ document, text }) => document === LEDGER && exceedsBytes(text, MAX_LEDGER_BYTES))) {
      const message =
        "The ledger is full: its next lines would take it over the limit of 32 MiB. Retire some.";
      return damaged(before, new WatchError("ledger-too-large", message), home, now);
    }
    const overruled = first.overruled.map(
      ({ key }): Entry => ({
        event: "refused",
        what: key,
        code: "file-wins",
        reason: "Someone changed that line meanwhile.",
      }),
    );
    const lazy = declared.book === before && writes.length + before.edits.length === 0;
    const book = lazy ? before : { ...declared.book, edits: [] };
    return {
      book,
      writes,
      journal: [...(resumed.journal ?? []), ...overruled],
      lazy,
      ledger: ok(second.ledger),
    };
  });
  return synced.ledger;
}

/** Stops all acting, and tells the operator once. */
function damaged(book: Bookkeeping, error: WatchError, { store, watch }: LedgerHome, now: number): Synced {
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
function resume(before: Bookkeeping, ledger: Ledger, now: number): Decision {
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
