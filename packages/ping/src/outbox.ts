import type { Instant } from "@watch/core";
import { formatTime, HOUR, oneLine, own, SECOND } from "@watch/core/internal";
import * as z from "zod/mini";
import type { Content } from "./draft.ts";
import type { Message } from "./message.ts";
import type { SendResult } from "./sink.ts";
import { type Delivery, findIncident, type Incident, type Pings } from "./state.ts";

const FIRST_RETRY = 5 * SECOND;
const LONGEST_RETRY = HOUR / 4;
const LONGEST_WAIT = 24 * HOUR;
const MAX_REFUSED = 50;

/** Gives content its id. The time in it keeps ids apart even if the state is ever lost. */
export function issue(pings: Pings, content: Content, now: Instant): { pings: Pings; message: Message } {
  const issued = pings.issued + 1;
  const id = `${pings.watch}-${Math.floor(+now).toString(36)}-${issued}`.replaceAll(".", "_");
  return {
    pings: { ...pings, issued },
    message: { id, watch: pings.watch, at: formatTime(now), ...content },
  };
}

export function enqueue(pings: Pings, message: Message, sinks: readonly string[], now: Instant): Pings {
  const references = findIncident(pings, message.key)?.delivered ?? {};
  const deliveries = sinks.map((sink): Delivery => {
    const replyTo = message.about && own(references, sink);
    return { message, sink, attempts: 0, nextAt: +now, ...(replyTo && { replyTo }) };
  });
  return { ...pings, outbox: [...pings.outbox, ...deliveries] };
}

/** A key's messages keep their order, so only the oldest of each key can be sent. */
function candidates({ outbox }: Pings, sink: string): Delivery[] {
  const keys = new Set<string>();
  return outbox.filter((delivery) => {
    if (delivery.sink !== sink || delivery.refused) return false;
    const ofKeys = pingsIn(delivery.message).map(({ key }) => key);
    const behind = ofKeys.some((key) => keys.has(key));
    for (const key of ofKeys) keys.add(key);
    return !behind;
  });
}

/**
 * What a sink should be sent next, and from when. A key's messages keep their order, so only the
 * oldest of each key is a candidate.
 */
export function nextDelivery(pings: Pings, sink: string): { delivery: Delivery; at: number } | undefined {
  let next: Delivery | undefined;
  for (const delivery of candidates(pings, sink)) if (!next || delivery.nextAt < next.nextAt) next = delivery;
  return next && { delivery: next, at: Math.max(next.nextAt, own(pings.waits, sink) ?? 0) };
}

/** All that a sink can be sent now, in order. A message that waits behind one of these is not among them. */
export function dueDeliveries(pings: Pings, sink: string, now: number): Delivery[] {
  if ((own(pings.waits, sink) ?? 0) > now) return [];
  return candidates(pings, sink)
    .filter(({ nextAt }) => nextAt <= now)
    .sort((one, other) => one.nextAt - other.nextAt);
}

/** How one attempt to send the message `id` went. */
export const receiptSchema = z.object({
  id: z.string(),
  sink: z.string(),
  at: z.number(),
  result: z.discriminatedUnion("outcome", [
    z.object({ outcome: z.literal("accepted"), reference: z.optional(z.string()) }),
    z.object({ outcome: z.literal("retry"), reason: z.string(), afterMs: z.optional(z.number()) }),
    z.object({ outcome: z.literal("refused"), reason: z.string() }),
  ]),
});
export type Receipt = z.infer<typeof receiptSchema>;

/** Holds only what is recorded, so that it is small and is plain JSON whatever the sink gave. */
export function receiptOf({ message, sink }: Delivery, result: SendResult, now: Instant): Receipt {
  const about = { id: message.id, sink, at: +now };
  if (result.outcome === "accepted") return { ...about, result };
  const reason = oneLine(result.reason, 300);
  // A wait of zero would call the sink in a tight loop.
  return result.outcome === "retry" && result.afterMs && result.afterMs > 0
    ? {
        ...about,
        result: { outcome: "retry", reason, afterMs: Math.min(LONGEST_WAIT, Math.ceil(result.afterMs)) },
      }
    : { ...about, result: { outcome: result.outcome, reason } };
}

/** Records how one attempt went. A message counts as sent to a sink only once that sink accepts it. */
export function recordAttempt(pings: Pings, delivery: Delivery, result: SendResult, now: Instant): Pings {
  return recordReceipts(pings, [receiptOf(delivery, result, now)]);
}

const pair = (id: string, sink: string) => `${sink}\n${id}`;

/** Records many attempts in one walk of the outbox. One whose message is no longer there changes nothing. */
export function recordReceipts(pings: Pings, receipts: readonly Receipt[]): Pings {
  const bySend = new Map<string, Receipt[]>();
  for (const one of receipts) {
    const send = pair(one.id, one.sink);
    bySend.set(send, [...(bySend.get(send) ?? []), one]);
  }

  const waits = { ...pings.waits };
  /** For each ping that was accepted, the sinks that took it and their references. */
  const accepted = new Map<string, Incident["delivered"]>();
  let recorded = false;
  const left = pings.outbox.flatMap((queued) => {
    let delivery = queued;
    const send = pair(queued.message.id, queued.sink);
    const mine = bySend.get(send) ?? [];
    bySend.delete(send);
    for (const { result, sink, at } of mine) {
      recorded = true;
      if (result.outcome === "accepted") {
        for (const { id } of pingsIn(queued.message))
          accepted.set(id, { ...accepted.get(id), [sink]: result.reference ?? null });
        return [];
      }
      // A message that cannot be rewritten, as when someone has deleted it, strands nothing.
      if (result.outcome === "refused" && queued.rewrites) return [];
      delivery = afterFailure(delivery, result, at);
      if (result.outcome === "retry" && result.afterMs)
        waits[sink] = Math.max(delivery.nextAt, own(waits, sink) ?? 0);
    }
    return [delivery];
  });
  if (!recorded) return pings;

  const kept = new Set(left.filter(({ refused }) => refused).slice(-MAX_REFUSED));
  const outbox = left
    .filter((queued) => !queued.refused || kept.has(queued))
    .map((queued) => {
      const replyTo = own(accepted.get(queued.message.about ?? "") ?? {}, queued.sink);
      return replyTo ? { ...queued, replyTo } : queued;
    });
  const incidents = pings.incidents.map((incident) => {
    const sinks = accepted.get(incident.message.id);
    return sinks ? { ...incident, delivered: { ...incident.delivered, ...sinks } } : incident;
  });
  return { ...pings, waits, outbox, incidents };
}

function afterFailure(
  delivery: Delivery,
  result: Exclude<Receipt["result"], { outcome: "accepted" }>,
  at: number,
): Delivery {
  const failed = { ...delivery, attempts: delivery.attempts + 1, error: result.reason };
  if (result.outcome === "refused") return { ...failed, refused: true };
  const backoff = Math.min(LONGEST_RETRY, FIRST_RETRY * 2 ** delivery.attempts);
  return { ...failed, nextAt: at + (result.afterMs ?? backoff) };
}

export function pingsIn(message: Message): readonly Message[] {
  return message.items ?? [message];
}

/**
 * Queues again what sinks refused, as after a wrong URL has been corrected. A ping that has closed
 * since is dropped, but a sink that was told of one still gets its recovery.
 */
export function retryRefused(pings: Pings, now: Instant): Pings {
  const outbox = pings.outbox.flatMap((delivery) => {
    if (!delivery.refused) return [delivery];
    if (!pings.sinks.some(({ name }) => name === delivery.sink)) return [delivery];
    return pingsIn(delivery.message)
      .filter((message) => stillNews(pings, message, delivery.sink))
      .map((message) => ({ ...delivery, message, refused: false, attempts: 0, nextAt: +now }));
  });
  return { ...pings, outbox };
}

export function stillNews(pings: Pings, { id, about = id, key, type }: Message, sink: string): boolean {
  if (type === "notice") return true;
  const open = findIncident(pings, key);
  if (type !== "recovery") return open?.message.id === about;
  const neverTold = pings.outbox.some(
    (queued) => queued.sink === sink && pingsIn(queued.message).some((ping) => ping.id === about),
  );
  // A recovery that arrived after a newer ping would read as that ping's recovery.
  return !neverTold && !(open && Object.hasOwn(open.delivered, sink));
}
