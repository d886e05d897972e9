import { oneLine, printable } from "@watch/core/internal";
import type { Evidence, Message } from "./message.ts";

/** A message as plain text: corrections first, then the ask or the report, then the evidence line. */
export function renderMessage(message: Message): string {
  const { type, watch, key, title, corrections, body, evidence } = message;
  const parts = [
    ...corrections.map((text) => `Correction: ${text}`),
    `${type.toUpperCase()} ${watch}: ${oneLine(title ?? key, 200)}`,
    body,
    ...askParts(message),
    evidence.length > 0 && `Evidence: ${evidence.map(renderEvidence).join("; ")}`,
  ];
  return printable(parts.filter(Boolean).join("\n"));
}

function askParts({ type, id, stakes, options, recommendation, expiresAt, otherwise }: Message) {
  return [
    stakes && `Stakes: ${stakes}`,
    options?.length && `Options: ${options.join(" | ")}`,
    recommendation && `Recommended: ${recommendation}`,
    expiresAt && `Answer by: ${expiresAt}`,
    otherwise && `With no answer: ${otherwise}`,
    type === "ask" && `Ping id: ${id}`,
  ];
}

function renderEvidence({ subject, value, source, at }: Evidence): string {
  return `${oneLine(subject, 200)} = ${oneLine(value, 600)} (${oneLine(source, 300)}, ${at})`;
}
