import type { Instant, WatchError } from "@watch/core";
import { clip, fail, formatAge, formatTime } from "@watch/core/internal";
import type { Result } from "neverthrow";
import { type Content, type PingDraft, type ReportDraft, readDraft } from "./draft.ts";
import { close } from "./ending.ts";
import { keyText, type PingKey } from "./key.ts";
import type { Message } from "./message.ts";
import { enqueue, issue } from "./outbox.ts";
import { announce, holdOn } from "./release.ts";
import { checkGuards, type PingRules } from "./rules.ts";
import { audibleAt } from "./silence.ts";
import { findIncident, type Incident, type Pings, sinksFor, withIncident } from "./state.ts";

export type PingReason =
  | "new"
  /** It is open, and waits for a mute, its group or its parent. */
  | "held"
  | "correction"
  | "already-open"
  | "already-answered"
  | "recovered"
  /** It was closed with no notice, as asked or because it was never announced. */
  | "silent"
  | "not-open";

export interface PingDecision {
  pings: Pings;
  reason: PingReason;
  /** The id of the incident's ping, or of the notice. */
  id?: string;
  /** What was put in the outbox, if anything was. */
  message?: Message;
  warnings?: string[];
}

/**
 * Pings about a condition, unless it is already open. A new correction goes out even then.
 *
 * @example raise(pings, { key: "failed", ask: "The deploy is failing. Take over?", evidence: [reading] }, now)
 */
export function raise(
  before: Pings,
  draft: PingDraft,
  at: Instant,
  rules: PingRules = {},
): Result<PingDecision, WatchError> {
  const now = +at;
  const read = readDraft(draft, now, rules).andThrough(({ content }) =>
    checkGuards(issue(before, content, now).message, rules),
  );
  return read.map(({ content, parent, warnings }): PingDecision => {
    const open = findIncident(before, content.key);
    if (open) return correct(before, open, content, now);

    const { pings: issued, message } = issue(before, content, now);
    const incident = {
      message,
      parent,
      sinks: null,
      waitingSince: now,
      corrections: content.corrections,
      delivered: {},
    };
    const pings = withIncident(issued, incident);
    if (holdOn(pings, incident, now)) return { pings, id: message.id, reason: "held", warnings };
    return {
      pings: announce(pings, [incident], now).pings,
      id: message.id,
      reason: "new",
      message,
      warnings,
    };
  });
}

function correct(
  pings: Pings,
  incident: Incident,
  { key, evidence, ...content }: Content,
  now: number,
): PingDecision {
  const { id, severity } = incident.message;
  const corrections = content.corrections.filter((text) => !incident.corrections.includes(text));
  if (corrections.length === 0)
    return { pings, id, reason: incident.answer ? "already-answered" : "already-open" };

  const corrected = { ...incident, corrections: [...incident.corrections, ...corrections] };
  if (incident.sinks === null) {
    const message = { ...incident.message, corrections: corrected.corrections };
    return { pings: withIncident(pings, { ...corrected, message }), id, reason: "held" };
  }
  const correction = {
    key,
    type: "correction",
    severity,
    about: id,
    corrections,
    body: `This corrects ${id}.`,
    evidence,
  } as const;
  const sent = send(pings, correction, incident.sinks, now);
  return { ...sent, pings: withIncident(sent.pings, corrected), id, reason: "correction" };
}

/** Sends a report that opens no condition, such as a daily digest. Under a mute, it waits for the end. */
export function notify(
  before: Pings,
  draft: ReportDraft,
  now: Instant,
  rules: PingRules = {},
): Result<PingDecision, WatchError> {
  if (draft.ask !== undefined)
    return fail("bad-ping", "A notice takes no answer. Give a `report`, not an `ask`.");
  return readDraft({ ...draft, severity: draft.severity ?? "info" }, now, rules).andThen(
    ({ content, warnings }) => {
      const { pings, message } = issue(before, { ...content, type: "notice" }, now);
      const queued = enqueue(
        pings,
        message,
        sinksFor(pings, message.severity),
        audibleAt(pings, message, +now),
      );
      return checkGuards(message, rules).map(
        (): PingDecision => ({ pings: queued, message, id: message.id, reason: "new", warnings }),
      );
    },
  );
}

export interface ResolveOptions {
  /** Closes the condition without a recovery notice. */
  silent?: boolean | undefined;
  /** Added to the notice. */
  note?: string | undefined;
  /** Why an ask is withdrawn. The notice says that, in place of saying that the condition has cleared. */
  withdrawn?: string | undefined;
  /** What has been done to the watched system. The notice gives as its evidence the last ten that were done while the condition was open. */
  done?: readonly { at: Instant; what: string; outcome: string }[] | undefined;
  /** The last time that nobody was watching. The notice mentions it if the condition was open then. */
  unobserved?: { from: Instant; to: Instant } | undefined;
}

/** Closes a condition, with one recovery notice if it was announced. Its next occurrence is a new incident. */
export function resolve(
  pings: Pings,
  key: PingKey,
  now: Instant,
  options: ResolveOptions = {},
): Result<PingDecision, WatchError> {
  return keyText(key).map((text): PingDecision => {
    const incident = findIncident(pings, text);
    if (!incident) return { pings, reason: "not-open" };
    const { id } = incident.message;
    if (options.silent || incident.sinks === null)
      return { pings: close(pings, incident, options.withdrawn, +now), id, reason: "silent" };
    const sent = send(pings, recovery(incident, now, options), incident.sinks, +now);
    return { ...sent, pings: close(sent.pings, incident, options.withdrawn, +now), id, reason: "recovered" };
  });
}

const MAX_DONE = 10;

function recovery(
  { message, answer }: Incident,
  now: Instant,
  { note, unobserved, withdrawn, done = [] }: ResolveOptions,
): Content {
  const { id, key, severity, at, title, type, body } = message;
  const meanwhile = done.filter((one) => +one.at >= Date.parse(at)).slice(-MAX_DONE);
  const sentences = [
    `This has cleared. It opened ${formatAge(Date.parse(at), now)}.`,
    type !== "ask"
      ? `It was: ${clip(body, 300).replace(/[^.?!]$/u, "$&.")}`
      : !answer && "The ask needs no answer now.",
    unobserved &&
      +unobserved.to > Date.parse(at) &&
      `Nothing was observed from ${formatTime(unobserved.from)} to ${formatTime(unobserved.to)}.`,
    note,
  ];
  return {
    key,
    type: "recovery",
    severity,
    about: id,
    title,
    corrections: [],
    body:
      withdrawn === undefined
        ? sentences.filter(Boolean).join(" ")
        : `This ask is withdrawn, because ${withdrawn}. It was: ${clip(body, 300)}`,
    evidence: meanwhile.map(({ what, outcome, at }) => ({
      subject: what,
      value: outcome,
      source: "run meanwhile",
      at: formatTime(at),
    })),
  };
}

function send(
  before: Pings,
  content: Content,
  sinks: readonly string[],
  now: number,
): { pings: Pings; message: Message } {
  const { pings, message } = issue(before, content, now);
  const configured = sinks.filter((sink) => pings.sinks.some(({ name }) => name === sink));
  return { pings: enqueue(pings, message, configured, now), message };
}
