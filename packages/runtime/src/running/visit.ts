import { systemClock, type WatchError } from "@watch/core";
import { toResult } from "@watch/core/internal";
import type { Result } from "neverthrow";
import { adopt, endedError } from "../arming.ts";
import { Books } from "../books/books.ts";
import { syncLedger } from "../ledger/ledger-sync.ts";
import type { Runbook } from "../runbook/runbook.ts";
import { shieldListeners } from "./listeners.ts";
import { createRun, type Run, type RunOptions } from "./run.ts";

/** Opens a watch for a short edit, whether or not another process is running it. A disarmed one is refused. */
export function visit<Value>(
  runbook: Runbook,
  given: RunOptions,
  edit: (run: Run) => Promise<Value>,
): Promise<Result<Value, WatchError>> {
  return toResult(async () => {
    const options = shieldListeners(given);
    const { store, clock = systemClock, onEvent, signal = new AbortController().signal } = options;
    const books = await Books.open({ store, watch: runbook.name, clock, onEvent });
    const run = createRun(runbook, options, books, signal);
    if (books.book.end?.event === "gone") throw endedError(runbook.name, books.book.end);

    await books.update((book, now) => ({ book: adopt(book, runbook, now) }));
    if (!books.book.hasLedger) await syncLedger(run);
    const value = await edit(run);
    if (books.book.edits.length > 0) await syncLedger(run);
    return value;
  });
}
