import type { JournalLine } from "@watch/runtime";
import { parseJournalLine } from "@watch/runtime/internal";
import { eachJsonRow } from "../input/json-rows.ts";
import { faultAt, type TextStream } from "../input/text-stream.ts";
import type { Row } from "./row.ts";
import { looksHealthy, type Verdict } from "./verdict.ts";

/** The lines of a saved journal. A crash can tear one, so those that cannot be read are reported and passed over. */
export async function readJournalFile(
  text: TextStream,
  warn: (message: string) => void,
): Promise<JournalLine[]> {
  const lines: JournalLine[] = [];
  const skip = (fault: Error) => warn(`Skipped ${fault.message}`);
  await eachJsonRow(
    text,
    (row, at) => {
      const line = "watch" in row && parseJournalLine(JSON.stringify(row), String(row.watch));
      if (line) lines.push(line);
      else skip(faultAt(text.name, at, "this is not a line of a journal."));
    },
    skip,
  );
  return lines;
}

/** What a journal shows of each check's past: a row for each change of state, and the verdicts that its wakes carried. */
export function historyOf(lines: readonly JournalLine[]): { rows: Row[]; end: number; verdict: Verdict } {
  const sorted = lines.map((line) => ({ line, at: Date.parse(line.at) })).sort((a, b) => a.at - b.at);
  const isMixed = lines.some(({ watch }) => watch !== lines[0]?.watch);
  const start = sorted[0]?.at ?? 0;
  const rows: Row[] = [];
  const states = new Map<string, string | null>();
  const verdicts = new Map<string, boolean>();

  function see(watch: string, at: number, state: string | null) {
    if (states.get(watch) === state) return;
    states.set(watch, state);
    rows.push({ at, watch, kind: state === null ? "blind" : "text", text: state ?? "cannot measure" });
  }

  for (const { line, at } of sorted) {
    const nameOf = (check: string) => (isMixed ? `${line.watch}/${check}` : check);
    if (!line.wake) {
      if ("state" in line) see(nameOf(line.check), at, line.state);
      continue;
    }
    for (const { check, item, from, to, healthy } of line.changes) {
      const name = nameOf(item === undefined ? check : `${check}[${item}]`);
      // An item's baseline is not journaled, and a check's is dropped with the oldest lines.
      if (!states.has(name) && from !== null) see(name, Math.min(start, at - 1), from);
      see(name, at, to);
      if (healthy !== undefined) verdicts.set(JSON.stringify([name, to]), healthy);
    }
  }
  const verdict: Verdict = (row) => verdicts.get(JSON.stringify([row.watch, row.text])) ?? looksHealthy(row);
  return { rows, end: sorted.at(-1)?.at ?? start, verdict };
}
