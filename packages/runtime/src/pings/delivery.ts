import { nextDelivery, nextReleaseAt, recordAttempt, type Sink } from "@watch/ping";
import { attemptDelivery } from "@watch/ping/internal";
import type { Bookkeeping } from "../books/bookkeeping.ts";
import type { Entry } from "../books/journal.ts";
import { environmentOf, type Run } from "../running/run.ts";
import { releasable, withPings } from "./pinging.ts";

export function deliveryDueAt({ pings }: Bookkeeping, sink: Sink): number | undefined {
  return nextDelivery(pings, sink.name)?.at;
}

export function releaseDueAt(book: Bookkeeping, now: number): number | undefined {
  return book.end?.event === "gone" ? undefined : nextReleaseAt(releasable(book), now);
}

/** Makes one attempt at the next message for a sink. A clean stop does not cut it short, or it would be sent twice. */
export async function deliverNext(
  { books, clock, options }: Run,
  sink: Sink,
  signal?: AbortSignal,
): Promise<void> {
  const delivery = nextDelivery(books.book.pings, sink.name)?.delivery;
  if (!delivery) return;
  const result = await attemptDelivery(sink, delivery, { clock, env: environmentOf(options), signal });
  const about = { id: delivery.message.id, sink: sink.name };
  const entry: Entry =
    result.outcome === "accepted"
      ? { event: "delivered", ...about }
      : { event: "undelivered", ...about, reason: result.reason, final: result.outcome === "refused" };
  // Kept even if the commit fails, or a full disk would have the message sent again and again.
  await books.update((book, now) => ({
    book: withPings(book, recordAttempt(book.pings, delivery, result, now)),
    journal: [entry],
    keep: true,
  }));
}
