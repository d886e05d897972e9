import { clip, printable } from "@watch/core/internal";
import type { Change } from "@watch/probe";
import type { Wake } from "@watch/runtime";

/** What names a wake always fits in this, with the longest name that a watch can have. */
export const SHORTEST_LINE = 500;

const SHORTEST_TEXT = 24;
/** A list keeps one entry for each so many characters that a text keeps. */
const TEXT_AN_ENTRY = 20;
/** A reader passes these to commands or compares them, so half of one is worse than none. */
const NAMES = new Set([
  "event",
  "watch",
  "id",
  "at",
  "quietUntil",
  "check",
  "item",
  "ping",
  "key",
  "option",
  "next",
]);

/**
 * A wake as one printable line of JSON, of at most `max` UTF-16 units, where `max` is `SHORTEST_LINE` or more. One that
 * is too long keeps as much of each text and list as fits, and has a field `cut`.
 */
export function wakeJson(wake: Wake & { next?: string }, max = Number.POSITIVE_INFINITY): string {
  const whole = JSON.stringify(wake);
  if (whole.length <= max && printable(whole).length <= max) return printable(whole);

  let best: string | undefined;
  for (let [least, most] = [0, max]; least <= most; ) {
    const room = Math.floor((least + most) / 2);
    const line = cutTo(wake, room);
    if (line.length <= max) [best, least] = [line, room + 1];
    else most = room - 1;
  }
  if (best !== undefined) return best;
  const { event, watch, at, id, attempt } = wake;
  const quietUntil = "quietUntil" in wake ? wake.quietUntil : undefined;
  const head = { event, quietUntil, wake: true, watch, at, id, attempt, reasons: [], changes: [] };
  return JSON.stringify({ ...head, cut: cutNote(wake, 0) });
}

function cutNote({ watch, changes }: Wake, kept: number) {
  return { changes: changes.length - kept, see: `watchctl pass begin ${watch} --json` };
}

function cutTo(wake: Wake, room: number): string {
  const entries = Math.ceil(room / TEXT_AN_ENTRY);
  const changes = wake.changes.slice(0, entries).map((change) => withCounts(change, entries));
  const cut = cutNote(wake, changes.length);
  const shorten = (key: string, value: unknown) => {
    if (Array.isArray(value)) return value.slice(0, entries);
    const isText = typeof value === "string" && !NAMES.has(key) && value !== cut.see;
    return isText ? clip(value, Math.max(SHORTEST_TEXT, room)) : value;
  };
  return printable(JSON.stringify({ ...wake, changes, cut }, shorten));
}

/** Adds what a list will lose to the count of what it had left out already. */
function withCounts(change: Change, entries: number): Change {
  const lost = (list: readonly unknown[] = []) => Math.max(0, list.length - entries);
  const more = (change.more ?? 0) + lost(change.added) + lost(change.removed);
  const morePaths = (change.morePaths ?? 0) + lost(change.paths);
  return { ...change, ...(more > 0 && { more }), ...(morePaths > 0 && { morePaths }) };
}
