import { MINUTE } from "@watch/core/internal";
import type { Sink } from "@watch/ping";
import { type Receipt, recordReceipts } from "@watch/ping/internal";
import { type Bookkeeping, type Decision, withEdits } from "../model/bookkeeping.ts";
import { pingLine } from "./ping-lines.ts";
import { deliveryDueAt, withPings } from "./pings.ts";

/**
 * Rewriting the bookkeeping after each of N sends would cost N². So in a burst the sender stores a small receipt
 * for each send, in a series that the bookkeeping names, and every reader adds those that it does not hold yet.
 * Only a process that holds the claim begins or ends a series. The pings' ledger lines catch up when it ends.
 */

/** Takes in the receipts that follow those already taken. */
export function withReceipts(book: Bookkeeping, next: readonly Receipt[], count = next.length): Bookkeeping {
  if (!book.receipts || count === 0) return book;
  const receipts = { ...book.receipts, taken: book.receipts.taken + count };
  return { ...book, pings: recordReceipts(book.pings, next), receipts };
}

/** Records one send in the bookkeeping itself. Given a `series`, the sends after it have receipts. */
export function recordDelivery(book: Bookkeeping, receipt: Receipt, series: string | undefined): Bookkeeping {
  const pings = recordReceipts(book.pings, [receipt]);
  return series === undefined
    ? withPings(endReceipts(book).book, pings)
    : { ...book, pings, receipts: { series, taken: 0 } };
}

/** A sink that limits its rate makes pauses within one burst. */
const LONGEST_PAUSE = 2 * MINUTE;

export function isBurstOver(book: Bookkeeping, sinks: readonly Sink[], now: number): boolean {
  const isSending = (sink: Sink) =>
    (deliveryDueAt(book, sink) ?? Number.POSITIVE_INFINITY) <= now + LONGEST_PAUSE;
  return book.receipts !== undefined && !sinks.some(isSending);
}

export function endReceipts(book: Bookkeeping): Decision {
  const { receipts, ...rest } = book;
  if (!receipts) return { book, lazy: true };
  const told = book.pings.incidents.filter(({ delivered }) => Object.keys(delivered).length > 0);
  return {
    book: withEdits(
      rest,
      told.map((incident) => pingLine(incident, book.pings)),
    ),
  };
}
