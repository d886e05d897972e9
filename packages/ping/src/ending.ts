import { clip, formatTime, own } from "@watch/core/internal";
import type { Message } from "./message.ts";
import { type Closed, type Incident, type Pings, withIncident } from "./state.ts";

/** How a ping ends, and how the messages that showed an ask come to show that. */

const MAX_CLOSED = 10;

/** How an ask has ended, in words, or `undefined` if it can still be answered. `at` is when it closed, if it has. */
export function endingOf(
  { message, answer, withdrawn, at }: Pick<Closed, "message"> & Partial<Closed>,
  now: number,
) {
  if (answer)
    return `${answer.by} answered "${clip(answer.option ?? answer.text ?? "", 200)}" at ${answer.at}.`;
  const { expiresAt } = message;
  if (expiresAt && Date.parse(expiresAt) <= (at ? Date.parse(at) : now))
    return `It expired at ${expiresAt}, with no answer.`;
  if (withdrawn !== undefined) return `It was withdrawn at ${at}, because ${withdrawn}.`;
  return at && `It was closed at ${at}, and needs no answer.`;
}

/** The sinks whose message of this ask still offers a way to answer. */
function showing({ sinks }: Pings, { message, sinks: told, rewritten }: Incident): string[] {
  if (message.type !== "ask" || rewritten) return [];
  return sinks.flatMap(({ name, answers }) => (answers?.rewrites && told?.includes(name) ? name : []));
}

/** When an ask's expiry is to be shown on its messages. */
export function rewriteAt(pings: Pings, incident: Incident): number | undefined {
  const { expiresAt } = incident.message;
  return expiresAt && showing(pings, incident).length > 0 ? Date.parse(expiresAt) : undefined;
}

/** Queues the rewriting of each message that shows an ask. */
export function showEnding(pings: Pings, incident: Incident, ended: string | undefined, now: number): Pings {
  const sinks = showing(pings, incident);
  if (sinks.length === 0 || ended === undefined) return pings;
  const { id } = incident.message;
  const message: Message = { ...incident.message, id: `${id}-ended`, about: id, ended };
  const deliveries = sinks.map((sink) => {
    const replyTo = own(incident.delivered, sink);
    return { message, sink, attempts: 0, nextAt: now, rewrites: true, ...(replyTo && { replyTo }) };
  });
  return withIncident(
    { ...pings, outbox: [...pings.outbox, ...deliveries] },
    { ...incident, rewritten: true },
  );
}

/** Closes a ping, and remembers it for the operator. */
export function close(before: Pings, incident: Incident, withdrawn: string | undefined, now: number): Pings {
  const { message, answer } = incident;
  const closed = {
    message: { ...message, body: clip(message.body, 2000), evidence: message.evidence.slice(0, 5) },
    at: formatTime(now),
    ...(answer && { answer }),
    ...(withdrawn !== undefined && { withdrawn }),
  };
  const pings = showEnding(before, incident, endingOf(closed, now), now);
  // Pings that were held behind this one start their group wait again, which gives them time to recover too.
  const incidents = pings.incidents
    .filter((open) => open.message.id !== message.id)
    .map((open) =>
      open.sinks === null && open.parent === message.key ? { ...open, waitingSince: now } : open,
    );
  return { ...pings, incidents, closed: [...(pings.closed ?? []), closed].slice(-MAX_CLOSED) };
}
