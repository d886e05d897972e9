import { systemClock, type WatchError } from "@watch/core";
import { toResult } from "@watch/core/internal";
import type { Result } from "neverthrow";
import { type Status, statusOf } from "../decide/status.ts";
import { EvidenceStore } from "../engine/evidence.ts";
import { type Loaded, loadBookkeeping } from "../engine/stored-bookkeeping.ts";
import { newBookkeeping } from "../model/bookkeeping.ts";
import { BOOKKEEPING } from "../model/names.ts";
import type { Runbook } from "../model/runbook.ts";
import type { StoreOptions } from "../ports/options.ts";
import type { Store } from "../ports/store.ts";
import { nameOf } from "./journal.ts";

/** How the watch of a runbook is doing. One that has nothing in the store yet is `armed`. It writes nothing. */
export function readStatus(
  runbook: Pick<Runbook, "name">,
  options: StoreOptions,
): Promise<Result<Status, WatchError>>;
/** How a watch is doing. It loads no runbook and writes nothing. */
export function readStatus(watch: string, options: StoreOptions): Promise<Result<Status, WatchError>>;
export function readStatus(
  given: string | Pick<Runbook, "name">,
  { store, clock = systemClock }: StoreOptions,
): Promise<Result<Status, WatchError>> {
  return toResult(async () => {
    const watch = await nameOf(given, store);
    const loaded = await loadBookkeeping(store, watch);
    const { book, damaged } = loaded;
    const now = clock.now();
    const sign = book && (await store.signOfLife(watch));
    const vanished = await hasVanished(store, watch, loaded);
    const spendToday = await new EvidenceStore({ store, watch }).spending(now, book?.profile.maxSpend);
    const status = {
      ...statusOf(book ?? newBookkeeping(watch, now), damaged, { sign, vanished }, now),
      ...(spendToday && { spendToday }),
    };
    return book ? status : { ...status, nextWake: null, health: damaged.length > 0 ? "damaged" : "armed" };
  });
}

/** Whether a long-lived owner has gone without signing off. */
async function hasVanished(store: Store, watch: string, { book, version }: Loaded): Promise<boolean> {
  if (!book?.longLived || book.longLived.stoppedAt !== undefined || book.end) return false;
  if ((await store.isOwned?.(watch)) !== false) return false;
  // The owner may have signed off since the bookkeeping was read.
  return (await store.load(watch, BOOKKEEPING))?.version === version;
}
