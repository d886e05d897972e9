import { systemClock, type WatchError } from "@watch/core";
import { toResult } from "@watch/core/internal";
import { err, type Result } from "neverthrow";
import { type Status, statusOf } from "../decide/status.ts";
import { requireKnown } from "../engine/documents.ts";
import { loadBookkeeping } from "../engine/writer.ts";
import { newBookkeeping } from "../model/bookkeeping.ts";
import type { StoreOptions } from "../ports/options.ts";

/** How a watch is doing. It loads no runbook and writes nothing. */
export async function readStatus(watch: string, options: StoreOptions): Promise<Result<Status, WatchError>> {
  const known = await toResult(() => requireKnown(options.store, watch));
  return known.isErr() ? err(known.error) : statusOrArmed(watch, options);
}

/** The same for a watch that is known by its runbook, and may have nothing in the store yet. */
export function statusOrArmed(
  watch: string,
  { store, clock = systemClock }: StoreOptions,
): Promise<Result<Status, WatchError>> {
  return toResult(async () => {
    const { book, damaged } = await loadBookkeeping(store, watch);
    const now = clock.now();
    const status = statusOf(
      book ?? newBookkeeping(watch, now),
      damaged,
      book && (await store.signOfLife(watch)),
      now,
    );
    return book ? status : { ...status, nextWake: null, health: damaged.length > 0 ? "damaged" : "armed" };
  });
}
