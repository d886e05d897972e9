import { Result } from "neverthrow";
import type { WatchError } from "../error.ts";
import { readLine } from "../markdown/read-line.ts";
import { scan } from "../markdown/scan.ts";
import { PASS_CLASS } from "./classes.ts";
import { type Ledger, linesOf } from "./ledger.ts";
import type { Line } from "./line.ts";
import { parseHistory, readEntry } from "./retired.ts";

export interface Lesson {
  condition: string;
  did: string;
  meant: string;
  /** How many records said just this. */
  times: number;
}

export interface Distilled {
  /** What the watched system should do for itself. */
  system: Lesson[];
  /** What the agent should stop doing. */
  agent: Lesson[];
  /** Records with no `lesson`. */
  unsorted: Lesson[];
}

/** Turns pass records into what a watch has taught. `histories` are the texts of its archives and of `retired.md`. */
export function distil(ledger: Ledger, histories: readonly string[] = []): Result<Distilled, WatchError> {
  return Result.combine(histories.map((text) => parseHistory(text, "The history"))).map((parsed) => {
    // An interrupted prune leaves an entry in two places.
    const entries = new Set(parsed.flatMap((history) => history.entries.map((entry) => entry.trimEnd())));
    const records = [
      ...[...entries].flatMap(retiredRecord),
      ...linesOf(ledger).filter(({ kind }) => kind === "record"),
    ];
    const distilled: Distilled = { system: [], agent: [], unsorted: [] };
    const seen = new Map<string, Lesson>();
    for (const { text: condition, fields } of records) {
      const list = fields.lesson === "system" || fields.lesson === "agent" ? fields.lesson : "unsorted";
      const words = { condition, did: String(fields.did ?? ""), meant: String(fields.meant ?? "") };
      const identity = JSON.stringify([list, words]);
      const lesson = seen.get(identity) ?? { ...words, times: 0 };
      if (lesson.times++ === 0) distilled[list].push(lesson);
      seen.set(identity, lesson);
    }
    return distilled;
  });
}

function retiredRecord(entry: string): Line[] {
  const { event, raw } = readEntry(entry);
  if (!event.startsWith(`${PASS_CLASS.name} line `)) return [];
  const place = { kind: "record", class: PASS_CLASS.name, exempt: false, inWakePrompt: false } as const;
  return scan(raw).flatMap((token) =>
    token.type === "bullet" ? [readLine(token, place, undefined).line] : [],
  );
}

export const QUIET_STREAK_TO_RETIRE = 48;

/**
 * Whether to suggest, once, that the operator retire a watch. A watch that is meant to have no end sets
 * `retireAfter` to "never".
 */
export function suggestsRetirement(watch: {
  quietStreak: number;
  suggested: boolean;
  retireAfter: number | "never";
}): boolean {
  return !watch.suggested && watch.retireAfter !== "never" && watch.quietStreak >= watch.retireAfter;
}
