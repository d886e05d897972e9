import {
  appendRetired,
  createLedger,
  type Ledger,
  parseLedger,
  type Retired,
  renderLedger,
  type WatchError,
} from "@watch/core";
import { applyEdits, fail, isWatchError, orThrow } from "@watch/core/internal";
import { err, ok, type Result } from "neverthrow";
import type { Books, Decision } from "./books.ts";
import type { Entry } from "./journal.ts";
import { LEDGER, RETIRED } from "./store/names.ts";
import type { Store, Stored, Write } from "./store/store.ts";

export interface LoadedLedger {
  ledger: Ledger;
  /** `undefined` when there is no file yet, and `ledger` is a new one. */
  stored: Stored | undefined;
}

/** Reads the ledger afresh. Damage is an error value; a store that cannot be reached throws. */
export async function loadLedger(store: Store, watch: string): Promise<Result<LoadedLedger, WatchError>> {
  try {
    const stored = await store.load(watch, LEDGER);
    if (!stored) return ok({ ledger: createLedger(watch), stored });
    return parseLedger(stored.text).map((ledger) => ({ ledger, stored }));
  } catch (thrown) {
    if (isWatchError(thrown) && ["too-large", "not-a-file"].includes(thrown.code)) return err(thrown);
    throw thrown;
  }
}

/** The writes that save an edited ledger. What was retired goes first, so that a crash cannot lose it. */
export async function ledgerWrites(
  store: Store,
  watch: string,
  stored: Stored | undefined,
  edited: { ledger: Ledger; retired: readonly Retired[] },
): Promise<Write[]> {
  const text = renderLedger(edited.ledger);
  const writes = text === stored?.text ? [] : [{ document: LEDGER, text, version: stored?.version }];
  if (edited.retired.length === 0) return writes;
  const old = await store.load(watch, RETIRED);
  return [
    { document: RETIRED, text: orThrow(appendRetired(old?.text, edited.retired)), version: old?.version },
    ...writes,
  ];
}

/** Applies the committed edits to a fresh read of the ledger, and gives the result. */
export async function syncLedger(books: Books): Promise<Result<Ledger, WatchError>> {
  const { store, watch } = books;
  const { ledger } = await books.update(
    async (book, now): Promise<Decision & { ledger: Result<Ledger, WatchError> }> => {
      const loaded = await loadLedger(store, watch);
      if (loaded.isErr()) return { book, lazy: true, ledger: err(loaded.error) };
      const { ledger, stored } = loaded.value;
      if (!stored && book.hasLedger) {
        const message =
          "The ledger is missing. Restore it from a copy, or start a new one with `watchctl ledger add`.";
        return { book, lazy: true, ledger: fail("damaged-ledger", message) };
      }

      const edited = applyEdits(ledger, book.edits, now);
      const writes = await ledgerWrites(store, watch, stored, edited);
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
