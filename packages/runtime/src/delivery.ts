import { attemptDelivery, type Environment, nextDelivery, recordAttempt, type Sink } from "@watch/ping";
import type { Books } from "./books.ts";
import type { Entry } from "./journal.ts";

export function deliveryDueAt(books: Books, sink: Sink): number | undefined {
  return nextDelivery(books.book.pings, sink.name)?.at;
}

/** Makes one attempt at the next message for a sink. A stop does not cut it short, or it would be sent twice. */
export async function deliverNext(books: Books, sink: Sink, env: Environment): Promise<void> {
  const delivery = nextDelivery(books.book.pings, sink.name)?.delivery;
  if (!delivery) return;
  const result = await attemptDelivery(sink, delivery, { clock: books.clock, env });
  const about = { id: delivery.message.id, sink: sink.name };
  const entry: Entry =
    result.outcome === "accepted"
      ? { event: "delivered", ...about }
      : { event: "undelivered", ...about, reason: result.reason, final: result.outcome === "refused" };
  await books.update((book, now) => ({
    book: { ...book, pings: recordAttempt(book.pings, delivery, result, now) },
    journal: [entry],
  }));
}
