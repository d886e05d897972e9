import { type FitOptions, fit, type Line } from "./fit.ts";
import type { EvidenceEntry, Message } from "./message.ts";

export type RenderOptions = FitOptions;

/**
 * A message as plain text: corrections first, then the ask or the report, then the evidence line. The
 * result is never over `limit`, measured after escaping. The body is cut first, and each cut is marked.
 *
 * @example renderMessage(message, { limit: 1600 })
 */
export function renderMessage(message: Message, options: RenderOptions = {}): string {
  const items = message.items ?? [];
  const pings = [...linesOf(message, 0), ...items.flatMap(linesOf)];
  return fit([...correctionsOf(message), ...pings], options);
}

/** A group's corrections are lifted away from their pings, so each names its key. */
function correctionsOf({ corrections, items = [] }: Message): Line[] {
  const own = corrections.filter((text) => !items.some((item) => item.corrections.includes(text)));
  const lifted = items.flatMap(({ corrections, key }) => corrections.map((text) => [text, " (", key, ")"]));
  const all = [...own.map((text) => [text]), ...lifted];
  return all.map((fields, rank) => ({ label: "Correction: ", fields, role: "kept", rank }));
}

function linesOf(message: Message, rank: number): Line[] {
  const { type, watch, key, title, body, options = [], evidence } = message;
  const line = (role: Line["role"], label: string, ...fields: (string | undefined)[]): Line[] =>
    fields.some(Boolean) ? [{ role, label, rank, fields: fields.map((field) => field ?? "") }] : [];
  return [
    ...line("detail", `${type.toUpperCase()} `, watch, ": ", title ?? key),
    ...line("body", "> ", body.trimEnd()),
    ...line("detail", "Stakes: ", message.stakes),
    ...line("kept", "Options: ", ...options.flatMap((option) => [" | ", option]).slice(1)),
    ...line("detail", "Recommended: ", message.recommendation),
    ...line("kept", "Answer by: ", message.expiresAt),
    ...line("detail", "With no answer: ", message.otherwise),
    ...line("id", "Ping id: ", idToAnswer(message)),
    ...line("kept", "Evidence: ", ...evidence.flatMap(evidenceFields).slice(1)),
  ];
}

/** A reminder is not answered itself: it points to the ping that is waiting. */
function idToAnswer({ type, id, about }: Message): string | undefined {
  if (type === "reminder") return about;
  return type === "ask" ? id : undefined;
}

function evidenceFields({ subject, value, source, at }: EvidenceEntry): string[] {
  return ["; ", subject, " = ", value, " (", source, ", ", at, ")"];
}
