import { failedReading, type Reading, toReading } from "@watch/core";
import type { Row } from "./row.ts";

const MAX_KEPT = 1000;
const MAX_KEPT_LENGTH = 1024;

/**
 * Makes a row's reading. A short state that it has met lately comes back at once, with no promise,
 * which is safe because the gate takes a poll's time as an argument and not from the reading.
 */
export function createReader(): (row: Row) => Reading | Promise<Reading> {
  const kept = { text: new Map<string, Reading>(), json: new Map<string, Reading>() };

  async function read(kind: keyof typeof kept, text: string): Promise<Reading> {
    const reading = await toReading(kind === "json" ? JSON.parse(text) : text);
    if (kept[kind].size >= MAX_KEPT) kept[kind].clear();
    if (text.length <= MAX_KEPT_LENGTH) kept[kind].set(text, reading);
    return reading;
  }

  return ({ kind, text }) =>
    kind === "error" ? failedReading(text) : (kept[kind].get(text) ?? read(kind, text));
}
