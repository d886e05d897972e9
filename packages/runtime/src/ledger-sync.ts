import type { Ledger, WatchError } from "@watch/core";
import { applyEdits, builtInRules, fail } from "@watch/core/internal";
import { err, ok, type Result } from "neverthrow";
import type { Books, Decision } from "./books.ts";
import type { Entry } from "./journal.ts";
import { ledgerWrites, loadLedger } from "./ledger-store.ts";

/** Applies the committed edits to a fresh read of the ledger, and gives the result. */
export async function syncLedger(books: Books): Promise<Result<Ledger, WatchError>> {
  const home = { store: books.store, watch: books.watch, rules: builtInRules };
  const { ledger } = await books.update(
    async (book, now): Promise<Decision & { ledger: Result<Ledger, WatchError> }> => {
      const loaded = await loadLedger(home);
      if (loaded.isErr()) return { book, lazy: true, ledger: err(loaded.error) };
      const { ledger, stored } = loaded.value;
      if (!stored && book.hasLedger) {
        const message =
          "The ledger is missing. Restore it from a copy, or start a new one with `watchctl ledger add`.";
        return { book, lazy: true, ledger: fail("damaged-ledger", message) };
      }

      const edited = applyEdits(ledger, book.edits, now);
      const writes = await ledgerWrites(home, stored, edited);
      const journal = edited.overruled.map(
        ({ key }): Entry => ({
          event: "refused",
          what: key,
          code: "file-wins",
          reason: "Someone changed that line meanwhile.",
        }),
      );
      const lazy = writes.length + book.edits.length === 0 && book.hasLedger;
      return {
        book: lazy ? book : { ...book, edits: [], hasLedger: true },
        writes,
        journal,
        lazy,
        ledger: ok(edited.ledger),
      };
    },
  );
  return ledger;
}
