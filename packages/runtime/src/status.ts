import { systemClock, type WatchError } from "@watch/core";
import { formatTime, MINUTE, toResult } from "@watch/core/internal";
import type { Result } from "neverthrow";
import type { StoreOptions } from "./arming.ts";
import type { Bookkeeping } from "./bookkeeping.ts";
import { loadBookkeeping } from "./load-bookkeeping.ts";
import type { SignOfLife } from "./store/store.ts";

export type Health = "alive" | "armed" | "dead" | "overdue" | "ended" | "disarmed";

export interface Status {
  name: string;
  health: Health;
  polls: number;
  wakes: number;
  lastPoll: string | null;
}

function statusOf(name: string, book: Bookkeeping, sign: SignOfLife | undefined, now: number): Status {
  const { polls, polledAt } = sign && sign.polls > book.polls ? sign : book;
  const { interval, heartbeat } = book.profile;
  const since = (at: number | null) => now - Math.max(at ?? 0, book.armedAt);
  const dead = interval !== null && since(polledAt) >= Math.max(3 * interval, 2 * MINUTE);
  const live = dead
    ? "dead"
    : since(book.passedAt) >= 2 * heartbeat
      ? "overdue"
      : polledAt === null
        ? "armed"
        : "alive";
  const health = book.end ? (book.end.event === "gone" ? "disarmed" : "ended") : live;
  return {
    name,
    health,
    polls,
    wakes: book.wakes,
    lastPoll: polledAt === null ? null : formatTime(polledAt),
  };
}

/** How a watch is doing. It loads no runbook and writes nothing. `undefined` if the watch was never armed. */
export function readStatus(
  watch: string,
  { store, clock = systemClock }: StoreOptions,
): Promise<Result<Status | undefined, WatchError>> {
  return toResult(async () => {
    const { book } = await loadBookkeeping(store, watch);
    return book && statusOf(watch, book, await store.signOfLife(watch), clock.now());
  });
}
