import { systemClock, type WatchError } from "@watch/core";
import { toResult } from "@watch/core/internal";
import type { Result } from "neverthrow";
import { arm, disarm, endedError } from "../decide/arming.ts";
import { requireKnown } from "../engine/documents.ts";
import { Writer } from "../engine/writer.ts";
import type { Runbook } from "../model/runbook.ts";
import type { StoreOptions } from "../ports/options.ts";

/** Makes a watch known to its store, or reopens one that has ended. It starts nothing. */
export function armWatch(
  runbook: Runbook,
  { store, clock = systemClock }: StoreOptions,
): Promise<Result<void, WatchError>> {
  return toResult(async () => {
    const writer = await Writer.open({ store, watch: runbook.name, clock });
    await writer.update((book, now) => arm(book, runbook, now));
  });
}

/** Has a watch poll now, from any process, as when a webhook says that something may have changed. */
export function triggerWatch(
  watch: string,
  { store, clock = systemClock }: StoreOptions,
): Promise<Result<void, WatchError>> {
  return toResult(async () => {
    await requireKnown(store, watch);
    const writer = await Writer.open({ store, watch, clock });
    await writer.update((book, now) => {
      if (book.end) throw endedError(watch, book.end);
      // The owner may have made that very poll without saving it, and would see no change.
      return { book: { ...book, nextPollAt: book.nextPollAt === now ? now - 1 : now } };
    });
  });
}

/**
 * Stops a watch for good: its timers and queued wakes are dropped, and its process ends with `gone`.
 * The ledger and the archive stay. Gives `false` if it was disarmed already.
 */
export function disarmWatch(
  watch: string,
  { store, clock = systemClock }: StoreOptions,
): Promise<Result<boolean, WatchError>> {
  return toResult(async () => {
    const writer = await Writer.open({ store, watch, clock });
    return (await writer.update(disarm)).disarmed;
  });
}
