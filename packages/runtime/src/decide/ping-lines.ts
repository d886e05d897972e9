import type { Line } from "@watch/core";
import { clip, type Edit, ownKey } from "@watch/core/internal";
import type { Incident, Message, Pings } from "@watch/ping";
import { messageShape, sinksFor } from "@watch/ping/internal";
import * as z from "zod/mini";
import { fittedLine } from "./own-lines.ts";

/**
 * Every open ping has a line in the ledger. It holds enough that, if the bookkeeping is lost, a
 * delivered ask is not sent again and an undelivered one still is.
 */

const keyOf = ({ message }: Incident) => ownKey("ping", message.key);

export function pingLine(incident: Incident, { watch }: Pings): Edit {
  const { message, answer, sinks, parent, acknowledged } = incident;
  const { id, key, type, severity, options, expiresAt } = message;
  const delivered = Object.keys(incident.delivered);
  const waiting = sinks?.some((sink) => !delivered.includes(sink)) ?? true;
  return fittedLine((room) => ({
    key: keyOf(incident),
    class: "ping",
    text: clip(message.body, room),
    evidence: message.at,
    rederive: `watchctl ping list ${watch}`,
    fields: {
      id,
      type,
      severity,
      ...(keyOf(incident) !== `ping:${key}` && { key }),
      ...(options && room >= 100 && { options }),
      ...(expiresAt && { expires: expiresAt }),
      ...(answer && { answer: clip(answer.option ?? answer.text ?? "", room), by: clip(answer.by, 100) }),
      ...(parent !== undefined && { parent }),
      ...(acknowledged && { acknowledged: clip(acknowledged.by, 100) }),
      delivered: sinks === null ? HELD : delivered.join(", ") || NOWHERE,
      ...(waiting && { unsent: unsentParts(message, room) }),
    },
  }));
}

const HELD = "nowhere, as it is held";
const NOWHERE = "nowhere yet";

function unsentParts(
  { corrections, evidence, title, stakes, recommendation, otherwise }: Message,
  room: number,
) {
  const most = Math.ceil(room / 100);
  const cut = (text: string) => clip(text, Math.ceil(room / 4));
  return {
    ...(title && { title: cut(title) }),
    ...(stakes && { stakes: cut(stakes) }),
    ...(recommendation && { recommendation: cut(recommendation) }),
    ...(otherwise && { otherwise: cut(otherwise) }),
    corrections: corrections.slice(0, most).map(cut),
    evidence: evidence.slice(0, most).map(({ subject, value, source, at }) => ({
      subject: cut(subject),
      value: cut(value),
      source: cut(source),
      at,
    })),
  };
}

/** The edits that bring the ledger from one state of the pings to the next. */
export function pingEdits(before: Pings, after: Pings): Edit[] {
  if (before.incidents === after.incidents) return [];
  const unchanged = new Set(before.incidents);
  const open = new Set(after.incidents.map(({ message }) => message.id));
  return [
    ...before.incidents
      .filter(({ message }) => !open.has(message.id))
      .map((incident) => ({ key: keyOf(incident), line: null })),
    ...after.incidents
      .filter((incident) => !unchanged.has(incident))
      .map((incident) => pingLine(incident, after)),
  ];
}

const fieldsSchema = z.object({
  ...z.pick(messageShape, { id: true, type: true, severity: true, options: true }).shape,
  key: z.optional(z.string()),
  expires: z.optional(z.string()),
  answer: z.optional(z.string()),
  by: z.optional(z.string()),
  parent: z.optional(z.string()),
  acknowledged: z.optional(z.string()),
  delivered: z.string(),
  unsent: z.optional(
    z.pick(messageShape, {
      title: true,
      stakes: true,
      recommendation: true,
      otherwise: true,
      corrections: true,
      evidence: true,
    }),
  ),
});

/** Reopens the incidents that the ledger has and the bookkeeping lacks, and queues what was never delivered. */
export function pingsFromLines(pings: Pings, lines: readonly Line[], now: number): Pings {
  const incidents = [...pings.incidents];
  const outbox = [...pings.outbox];
  for (const line of lines) {
    const fields =
      line.kind === "situational" && line.class === "ping"
        ? fieldsSchema.safeParse(line.fields).data
        : undefined;
    if (!fields || line.kind !== "situational" || incidents.some((incident) => keyOf(incident) === line.key))
      continue;

    const {
      key = line.key.slice("ping:".length),
      expires,
      answer,
      by = "",
      parent,
      acknowledged,
      delivered,
      unsent,
      ...rest
    } = fields;
    const at = line.evidence ?? new Date(now).toISOString();
    const message = {
      ...rest,
      watch: pings.watch,
      key,
      at,
      body: line.text,
      expiresAt: expires,
      corrections: [],
      evidence: [],
      ...unsent,
    };
    const reached = delivered === NOWHERE || delivered === HELD ? [] : delivered.split(", ");
    const sinks = delivered === HELD ? null : unsent ? sinksFor(pings, message.severity) : reached;
    incidents.push({
      message,
      parent,
      sinks,
      waitingSince: now,
      ...(acknowledged !== undefined && { acknowledged: { by: acknowledged, at } }),
      corrections: message.corrections,
      delivered: Object.fromEntries(reached.map((sink) => [sink, null])),
      ...(answer !== undefined && { answer: { ping: message.id, key, text: answer, by, at } }),
    });
    const waiting = sinks?.filter((sink) => !reached.includes(sink)) ?? [];
    outbox.push(...waiting.map((sink) => ({ message, sink, attempts: 0, nextAt: now })));
  }
  return { ...pings, incidents, outbox };
}
