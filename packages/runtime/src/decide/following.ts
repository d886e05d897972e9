import { describeMove } from "@watch/probe/internal";
import type { Bookkeeping, Decision } from "../model/bookkeeping.ts";
import type { Wake } from "../model/journal.ts";
import { wakeOf } from "./pass.ts";

/** A follower runs a watch while no other process wants to, and shows an agent each wake that nobody else has. */

export function ownerYields({ longLived }: Bookkeeping): boolean {
  return longLived?.yields === true;
}

/** The owner stops as it does when the watch is armed again, and no follower starts it before `until`. */
export function askToYield(book: Bookkeeping, until: number): Decision {
  if (!ownerYields(book)) return { book, lazy: true };
  const { longLived: _, ...rest } = book;
  return { book: { ...rest, wantedUntil: until } };
}

/** Gives a wake that no agent has been shown, to the first who asks. If its pass is not ended in time, it comes again. */
export function takeUnseen(book: Bookkeeping, now: number): Decision & { wake?: Wake } {
  const { lease, wake } = book;
  const first = wake?.reasons[0];
  if (!lease?.unseen || !wake || !first) return { book, lazy: true };
  const { unseen: _, ...seen } = lease;
  return {
    book: { ...book, lease: seen },
    wake: wakeOf(book.watch, wake, first, wake.moves.map(describeMove), now),
  };
}
