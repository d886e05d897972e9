import type { Instant, WatchError } from "@watch/core";
import { clip, formatAge, formatTime } from "@watch/core/internal";
import type { Result } from "neverthrow";
import { type Content, type PingDraft, type ReportDraft, readDraft } from "./draft.ts";
import { keyText, type PingKey } from "./key.ts";
import type { Message } from "./message.ts";
import { enqueue, issue } from "./outbox.ts";
import { findIncident, type Incident, type Pings, withIncident } from "./state.ts";

export type PingReason =
  "new" | "correction" | "already-open" | "already-answered" | "recovered" | "silent" | "not-open";

export interface PingDecision {
  pings: Pings;
  reason: PingReason;
  /** The id of the incident's ping, or of the notice. */
  id?: string;
  /** What was put in the outbox, if anything was. */
  message?: Message;
}

/**
 * Pings about a condition, unless it is already open. A new correction goes out even then.
 *
 * @example raise(pings, { key: "failed", ask: "The deploy is failing. Take over?", evidence: [reading] }, now)
 */
export function raise(pings: Pings, draft: PingDraft, now: Instant): Result<PingDecision, WatchError> {
  return readDraft(draft, now).map((content) => {
    const incident = findIncident(pings, content.key);
    if (incident) return correct(pings, incident, content, now);
    const sent = send(pings, content, now);
    const opened = { message: sent.message, corrections: content.corrections, delivered: {} };
    return { ...sent, pings: withIncident(sent.pings, opened), id: sent.message.id, reason: "new" };
  });
}

function correct(pings: Pings, incident: Incident, content: Content, now: Instant): PingDecision {
  const { id, severity } = incident.message;
  const corrections = content.corrections.filter((text) => !incident.corrections.includes(text));
  if (corrections.length === 0)
    return { pings, id, reason: incident.answer ? "already-answered" : "already-open" };

  const { key, evidence } = content;
  const body = `This corrects ${id}.`;
  const sent = send(
    pings,
    { key, type: "correction", severity, about: id, corrections, body, evidence },
    now,
  );
  const corrected = { ...incident, corrections: [...incident.corrections, ...corrections] };
  return { ...sent, pings: withIncident(sent.pings, corrected), id, reason: "correction" };
}

/** Sends a report that opens no condition, such as a daily digest. */
export function notify(pings: Pings, draft: ReportDraft, now: Instant): Result<PingDecision, WatchError> {
  return readDraft({ severity: "info", ...draft }, now).map((content) => {
    const sent = send(pings, { ...content, type: "notice" }, now);
    return { ...sent, id: sent.message.id, reason: "new" };
  });
}

export interface ResolveOptions {
  /** Closes the condition without a recovery notice. */
  silent?: boolean;
  /** Added to the notice. */
  note?: string;
  /** The last time that nobody was watching. The notice mentions it if the condition was open then. */
  unobserved?: { from: Instant; to: Instant } | undefined;
}

/** Closes a condition, with one recovery notice. Its next occurrence is a new incident. */
export function resolve(
  pings: Pings,
  key: PingKey,
  now: Instant,
  { silent = false, note, unobserved }: ResolveOptions = {},
): Result<PingDecision, WatchError> {
  return keyText(key).map((text): PingDecision => {
    const incident = findIncident(pings, text);
    if (!incident) return { pings, reason: "not-open" };
    const { id, severity, at, title, type, body } = incident.message;
    const close = (state: Pings) => ({
      ...state,
      incidents: state.incidents.filter((open) => open !== incident),
    });
    if (silent) return { pings: close(pings), id, reason: "silent" };

    const was = type === "ask" ? "The ask needs no answer now" : `It was: ${clip(title ?? body, 300)}`;
    const notice = [
      `This has cleared, having opened ${formatAge(Date.parse(at), now)}. ${was.replace(/[^.?!]$/, "$&.")}`,
      unobserved &&
        +unobserved.to > Date.parse(at) &&
        `Nothing was observed from ${formatTime(unobserved.from)} to ${formatTime(unobserved.to)}.`,
      note,
    ];
    const content = { key: text, severity, about: id, corrections: [], evidence: [] };
    const sent = send(pings, { ...content, type: "recovery", body: notice.filter(Boolean).join(" ") }, now);
    return { ...sent, pings: close(sent.pings), id, reason: "recovered" };
  });
}

function send(before: Pings, content: Content, now: Instant): { pings: Pings; message: Message } {
  const { pings, message } = issue(before, content, now);
  return { pings: enqueue(pings, message, pings.sinks, now), message };
}
