import type { Instant } from "@watch/core";
import { formatTime, HOUR, oneLine, own, SECOND } from "@watch/core/internal";
import type { Content } from "./draft.ts";
import type { Message } from "./message.ts";
import type { SendResult } from "./sink.ts";
import { type Delivery, findIncident, type Pings, withIncident } from "./state.ts";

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

/**
 * What a sink should be sent next, and from when. A key's messages keep their order, so only the
 * oldest of each key is a candidate.
 */
export function nextDelivery(pings: Pings, sink: string): { delivery: Delivery; at: number } | undefined {
  const keys = new Set<string>();
  let next: Delivery | undefined;
  for (const delivery of pings.outbox) {
    if (delivery.sink !== sink || delivery.refused) continue;
    const ofKeys = pingsIn(delivery.message).map(({ key }) => key);
    const behind = ofKeys.some((key) => keys.has(key));
    for (const key of ofKeys) keys.add(key);
    if (behind) continue;
    if (!next || delivery.nextAt < next.nextAt) next = delivery;
  }
  return next && { delivery: next, at: Math.max(next.nextAt, own(pings.waits, sink) ?? 0) };
}

/** Records how one attempt went. A message counts as sent to a sink only once that sink accepts it. */
export function recordAttempt(
  pings: Pings,
  { message, sink }: Delivery,
  result: SendResult,
  now: Instant,
): Pings {
  const index = pings.outbox.findIndex((queued) => queued.message.id === message.id && queued.sink === sink);
  const delivery = pings.outbox[index];
  if (!delivery) return pings;
  if (result.outcome === "accepted") return accept(pings, delivery, result.reference);
  // A message that cannot be rewritten, as when someone has deleted it, strands nothing.
  if (result.outcome === "refused" && delivery.rewrites)
    return { ...pings, outbox: pings.outbox.toSpliced(index, 1) };

  const failed = { ...delivery, attempts: delivery.attempts + 1, error: oneLine(result.reason, 300) };
  if (result.outcome === "refused") {
    const outbox = pings.outbox.with(index, { ...failed, refused: true });
    const kept = new Set(outbox.filter(({ refused }) => refused).slice(-MAX_REFUSED));
    return { ...pings, outbox: outbox.filter((queued) => !queued.refused || kept.has(queued)) };
  }
  // A wait of zero would call the sink in a tight loop.
  if (!(result.afterMs && result.afterMs > 0)) {
    const nextAt = +now + Math.min(LONGEST_RETRY, FIRST_RETRY * 2 ** delivery.attempts);
    return { ...pings, outbox: pings.outbox.with(index, { ...failed, nextAt }) };
  }
  const nextAt = +now + Math.min(LONGEST_WAIT, Math.ceil(result.afterMs));
  const waits = { ...pings.waits, [sink]: nextAt };
  return { ...pings, waits, outbox: pings.outbox.with(index, { ...failed, nextAt }) };
}

function accept(before: Pings, delivery: Delivery, reference: string | undefined): Pings {
  const { sink } = delivery;
  const ids = new Set(pingsIn(delivery.message).map(({ id }) => id));
  const follows = (queued: Delivery) => queued.sink === sink && ids.has(queued.message.about ?? "");
  const outbox = before.outbox
    .filter((queued) => queued !== delivery)
    .map((queued) => (reference && follows(queued) ? { ...queued, replyTo: reference } : queued));
  return before.incidents
    .filter(({ message }) => ids.has(message.id))
    .reduce(
      (pings, incident) =>
        withIncident(pings, { ...incident, delivered: { ...incident.delivered, [sink]: reference ?? null } }),
      { ...before, outbox },
    );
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
