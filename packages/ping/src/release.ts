import type { Instant } from "@watch/core";
import { count, formatAge } from "@watch/core/internal";
import { endingOf, rewriteAt, showEnding } from "./ending.ts";
import { type Message, severitySchema } from "./message.ts";
import { enqueue, issue } from "./outbox.ts";
import { audibleAt } from "./silence.ts";
import { findIncident, type Incident, type Pings, sinksFor, withIncident } from "./state.ts";

/** Past this, one message could not show each ping's evidence within a chat service's limit. */
const MAX_GROUP = 10;

export interface Released {
  pings: Pings;
  /** What was put in the outbox. */
  messages: Message[];
}

/** Why an incident's ping has not been released, and until when. A parent's hold has no time. */
export function holdOn(
  pings: Pings,
  incident: Incident,
  now: number,
): { by: "parent" | "mute" | "group"; until?: number } | undefined {
  if (behindParent(pings, incident)) return { by: "parent" };
  const audible = audibleAt(pings, incident.message, now);
  if (audible > now) return { by: "mute", until: audible };
  const gathered = Math.min(incident.waitingSince, now) + (pings.policy.groupWait ?? 0);
  return gathered > now ? { by: "group", until: gathered } : undefined;
}

/**
 * Whether an open parent holds this ping back. Pings whose parents form a cycle would wait for ever, so they are
 * not held.
 */
function behindParent(pings: Pings, incident: Incident): boolean {
  const ancestors = new Set<Incident>();
  for (
    let next: Incident | undefined = incident;
    next;
    next = next.parent === undefined ? undefined : findIncident(pings, next.parent)
  ) {
    if (ancestors.has(next)) return next !== incident;
    ancestors.add(next);
  }
  return ancestors.size > 1;
}

/** Sends the pings that are no longer held, and the reminders that are due. Call it at `nextReleaseAt`. */
export function release(before: Pings, at: Instant): Released {
  const now = +at;
  const waiting = before.incidents
    .filter(({ sinks }) => sinks === null)
    .map((incident) => ({ incident, hold: holdOn(before, incident, now) }));
  // When one ping's group wait ends, all that are still waiting are sent with it.
  const going = waiting.some(({ hold }) => !hold)
    ? waiting.filter(({ hold }) => !hold || hold.by === "group")
    : [];
  let { pings, messages } = announce(
    before,
    going.map(({ incident }) => incident),
    now,
  );

  for (const incident of pings.incidents) {
    if ((rewriteAt(pings, incident) ?? Number.POSITIVE_INFINITY) <= now)
      pings = showEnding(pings, incident, endingOf(incident, now), now);
  }
  for (const incident of pings.incidents) {
    if ((reminderAt(pings, incident, now) ?? Number.POSITIVE_INFINITY) > now) continue;
    const { id, key, type, severity, at: opened, title } = incident.message;
    const body = `The ${type} ${id}, opened ${formatAge(Date.parse(opened), now)}, is still open. Acknowledge it to stop these reminders.`;
    const issued = issue(
      pings,
      { key, type: "reminder", severity, about: id, title, corrections: [], body, evidence: [] },
      now,
    );
    // A sink that is down gets no further reminder, since they would pile up in the outbox.
    const reachable = (incident.sinks ?? []).filter(
      (sink) => Object.hasOwn(incident.delivered, sink) && !isWaiting(pings, sink, key),
    );
    pings = withIncident(enqueue(issued.pings, issued.message, reachable, now), {
      ...incident,
      waitingSince: now,
    });
    messages = [...messages, issued.message];
  }
  return { pings, messages };
}

const isWaiting = ({ outbox }: Pings, sink: string, key: string) =>
  outbox.some((queued) => queued.sink === sink && queued.message.key === key && !queued.refused);

/** When `release` next has something to do, if ever. */
export function nextReleaseAt(pings: Pings, at: Instant): number | undefined {
  const now = +at;
  let next: number | undefined;
  for (const incident of pings.incidents) {
    const hold =
      incident.sinks === null
        ? (holdOn(pings, incident, now) ?? { until: now })
        : { until: reminderAt(pings, incident, now) };
    for (const at of [hold.until, rewriteAt(pings, incident)])
      if (at !== undefined) next = Math.min(at, next ?? at);
  }
  return next;
}

function reminderAt(pings: Pings, incident: Incident, now: number): number | undefined {
  const { remindEvery } = pings.policy;
  const { sinks, answer, acknowledged, message, waitingSince } = incident;
  if (remindEvery === undefined || sinks === null || answer || acknowledged || behindParent(pings, incident))
    return undefined;
  const at = audibleAt(pings, message, Math.max(now, waitingSince + remindEvery));
  return message.expiresAt && at >= Date.parse(message.expiresAt) ? undefined : at;
}

/** Puts incidents' pings in the outbox. Under grouping, each sink gets those routed to it as one message. */
export function announce(before: Pings, incidents: readonly Incident[], now: number): Released {
  let pings = before;
  for (const incident of incidents) {
    pings = withIncident(pings, {
      ...incident,
      sinks: sinksFor(pings, incident.message.severity),
      waitingSince: now,
    });
  }
  const size = before.policy.groupWait === undefined ? 1 : MAX_GROUP;
  const messages = incidents.map(({ message }) => message);
  for (const { name, answers } of before.sinks) {
    const all = messages.filter(({ severity }) => sinksFor(before, severity).includes(name));
    // Buttons and replies belong to one ask, so where those are taken, each ask is a message of its own.
    const isAlone = ({ type }: Message) => answers !== undefined && type === "ask";
    for (const message of all.filter(isAlone)) pings = enqueue(pings, message, [name], now);
    const routed = all.filter((message) => !isAlone(message));
    for (let at = 0; at < routed.length; at += size) {
      const sent = asOne(pings, routed.slice(at, at + size), now);
      pings = enqueue(sent.pings, sent.message, [name], now);
    }
  }
  return { pings, messages };
}

function asOne(pings: Pings, items: Message[], now: number): { pings: Pings; message: Message } {
  const [first, second] = items;
  if (first && !second) return { pings, message: first };
  const severity =
    severitySchema.options.findLast((level) => items.some((item) => item.severity === level)) ?? "warning";
  const title = count(items.length, "ping");
  return issue(
    pings,
    {
      key: "watch:group",
      type: "group",
      severity,
      title,
      corrections: [],
      body: `${title} arrived together.`,
      evidence: [],
      items,
    },
    now,
  );
}
