import type { SituationalLine } from "@watch/core";
import { clip, type Edit, ownKey } from "@watch/core/internal";
import type { Board } from "../board.ts";

/** Escaping can make a character seven bytes long, and a line must still fit in 16 KiB. */
const MAX_TEXT = 1000;
const MAX_REDERIVE = 500;

export function ownLine(
  line: Pick<SituationalLine, "key" | "class" | "text" | "evidence"> & Partial<SituationalLine>,
): Edit {
  const rederive = clip(line.rederive ?? "watchctl status", MAX_REDERIVE);
  return {
    key: line.key,
    line: { kind: "situational", fields: {}, ...line, text: clip(line.text, MAX_TEXT), rederive },
  };
}

/** A line for each check. The same state with newer evidence is a refresh, and retires nothing. */
export function boardLines(board: Board): Edit[] {
  return Object.values(board).map((reading) => {
    const { subject, source, at } = reading;
    return ownLine({
      key: ownKey("board", subject),
      class: "board",
      text: `${subject} ${stateInWords(reading)}`,
      evidence: at,
      rederive: source,
    });
  });
}

function stateInWords(reading: Board[string]): string {
  if (!reading.measured) return `cannot be measured: ${reading.error}`;
  const { value, text, exit, status, fingerprint } = reading;
  if (fingerprint === "stream") return "is being read.";
  const code = exit ? ` (exit ${exit})` : status !== undefined && status !== 200 ? ` (status ${status})` : "";
  const shown = typeof value === "string" ? text : clip(text, 2 * MAX_TEXT).replace(/\n\s*/g, " ");
  // The fingerprint tells two long states apart when they are cut to the same words.
  const cut = shown.length > MAX_TEXT - 200 ? `${clip(shown, MAX_TEXT - 200)} [${fingerprint}]` : shown;
  return `is ${cut || "empty"}${code}.`;
}
