import { nextDelivery, recordAttempt, type Sink } from "@watch/ping";
import { attemptDelivery } from "@watch/ping/internal";
import { withPings } from "../decide/pings.ts";
import type { Entry } from "../model/journal.ts";
import { environmentOf } from "../ports/options.ts";
import type { Run } from "./watch.ts";

/** Makes one attempt at the next message for a sink. A clean stop does not cut it short, or it would be sent twice. */
export async function deliverNext(
  { writer, clock, options }: Run,
  sink: Sink,
  signal?: AbortSignal,
): Promise<void> {
  const delivery = nextDelivery(writer.book.pings, sink.name)?.delivery;
  if (!delivery) return;
  const result = await attemptDelivery(sink, delivery, { clock, env: environmentOf(options), signal });
  const about = { id: delivery.message.id, sink: sink.name };
  const entry: Entry =
    result.outcome === "accepted"
      ? { event: "delivered", ...about }
      : { event: "undelivered", ...about, reason: result.reason, final: result.outcome === "refused" };
  // Kept even if the commit fails, or a full disk would have the message sent again and again.
  await writer.update((book, now) => ({
    book: withPings(book, recordAttempt(book.pings, delivery, result, now)),
    journal: [entry],
    keep: true,
  }));
}
