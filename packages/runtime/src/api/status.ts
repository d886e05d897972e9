import { systemClock, type WatchError } from "@watch/core";
import { toResult } from "@watch/core/internal";
import type { Result } from "neverthrow";
import { type Status, statusOf } from "../decide/status.ts";
import { EvidenceStore } from "../engine/evidence.ts";
import { loadBookkeeping } from "../engine/writer.ts";
import { newBookkeeping } from "../model/bookkeeping.ts";
import type { Runbook } from "../model/runbook.ts";
import type { StoreOptions } from "../ports/options.ts";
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
    const { book, damaged } = await loadBookkeeping(store, watch);
    const now = clock.now();
    const sign = book && (await store.signOfLife(watch));
    const spendToday = await new EvidenceStore({ store, watch }).spending(now, book?.profile.maxSpend);
    const status = {
      ...statusOf(book ?? newBookkeeping(watch, now), damaged, sign, now),
      ...(spendToday && { spendToday }),
    };
    return book ? status : { ...status, nextWake: null, health: damaged.length > 0 ? "damaged" : "armed" };
  });
}
