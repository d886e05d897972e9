import { binds, type Conditions, type StandingLine } from "@watch/core";
import { forbids } from "@watch/core/internal";
import { type Bookkeeping, withReasons } from "../books/bookkeeping.ts";
import type { Decision } from "../books/books.ts";
import type { Reason } from "../books/reason.ts";
import { readStoredLedger } from "../ledger/ledger-store.ts";
import type { Run } from "../running/run.ts";
import { describeAction, type Identity } from "./intervention.ts";
import { measureConditions, standingLines } from "./remeasure.ts";

/** A prohibition that has refused an action is watched until it no longer would, since that is news to whoever was refused. */

const MAX_FORBIDDEN = 100;

/** Remembers one refused action for each prohibition. */
export function withForbidden(book: Bookkeeping, by: string, { action, subject }: Identity): Bookkeeping {
  if (book.forbidden.some((known) => known.by === by)) return book;
  return { ...book, forbidden: [...book.forbidden, { by, action, subject }].slice(-MAX_FORBIDDEN) };
}

/** Reads the ledger and measures the conditions of the prohibitions that are being watched. */
export async function lookForLifts(run: Run): Promise<void> {
  const { forbidden, lease, edits } = run.books.book;
  // The ledger may not have the lines of a pass until it is over, and its edits are applied.
  if (lease || edits.length > 0) return;
  const loaded = await readStoredLedger(run.home);
  if (loaded.isErr() || !loaded.value.stored) return;
  const lines = standingLines(loaded.value.ledger).filter(({ key }) =>
    forbidden.some(({ by }) => by === key),
  );
  const conditions = await measureConditions(run, lines);
  const lifted = forbidden.filter((refused) => !stillForbids(refused, lines, conditions));
  if (lifted.length > 0) await run.books.update((book) => takeLifts(book, lifted));
}

type Forbidden = Bookkeeping["forbidden"][number];

function stillForbids(refused: Forbidden, lines: readonly StandingLine[], conditions: Conditions): boolean {
  return lines.some((line) => line.key === refused.by && forbids(line, refused) && binds(line, conditions));
}

function takeLifts(book: Bookkeeping, lifted: readonly Forbidden[]): Decision {
  const over = book.forbidden.filter(({ by }) => lifted.some((one) => one.by === by));
  const reasons = over.map(
    (refused): Reason => ({
      event: "lifted",
      reason: `${refused.by} no longer forbids ${describeAction(refused)}`,
      key: refused.by,
    }),
  );
  const forbidden = book.forbidden.filter((refused) => !over.includes(refused));
  return { book: withReasons({ ...book, forbidden }, book.end ? [] : reasons) };
}
