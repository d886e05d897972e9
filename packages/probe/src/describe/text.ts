import { oneLine } from "@watch/core/internal";
import type { Change } from "../gate/delta.ts";
import { contrast } from "./difference.ts";
import type { PathChange } from "./paths.ts";

/** A host that turns each line into an event may cut longer ones. */
const MAX_LENGTH = 500;
const MAX_LABEL = 160;
/** The room for one of several lines or paths. */
const LEAST = 40;
const MOST = 160;
const BRACKET = /^[+-] [[\]{}],?$/;

/** The fields of a wake line that its text shows. */
export interface WakeFacts {
  event: string;
  watch: string;
  at: string;
  changes?: readonly Change[];
  reason?: string;
  quietUntil?: string;
  id?: string;
  attempt?: number;
}

/**
 * A wake as one inert line of at most 500 characters. Watched text is cut to fit; the event and
 * `QUIET` never are.
 *
 * @example wakeText({ ...wake, watch: "deploy" }) // "CHANGE deploy: BUILDING → ERROR (2026-08-09T18:12:00Z)"
 */
export function wakeText(wake: WakeFacts): string {
  const { event, watch, at, changes = [], reason, quietUntil, id, attempt = 1 } = wake;
  const head = oneLine(`${event.toUpperCase()} ${watch}`, MAX_LABEL);
  const facts = [at, id && `wake ${id}`, attempt > 1 && `attempt ${attempt}`].filter(Boolean).join(", ");
  const tail = ` (${oneLine(facts, MAX_LABEL)})${quietUntil ? ` QUIET until ${quietUntil}` : ""}`;

  const room = MAX_LENGTH - head.length - tail.length - ": ".length;
  const each = Math.max(60, Math.floor(room / (changes.length + (reason ? 1 : 0))) - "; ".length);
  const parts = changes.map((change) => {
    const name =
      change.item !== undefined
        ? `${change.check}[${change.item}]: `
        : change.check === watch && changes.length === 1
          ? ""
          : `${change.check}: `;
    return oneLine(name + changeText(change, each - name.length), each);
  });
  const body = oneLine([reason, ...parts].filter(Boolean).join("; "), room);
  return `${head}${body === "" ? "" : `: ${body}`}${tail}`;
}

/** One check's change in about `room` characters. Whatever shows a change uses this, so it reads the same everywhere. */
export function changeText(change: Change, room = 200): string {
  const { note, stderr } = change;
  const notes = [
    note && oneLine(note, 120),
    stderr && `stderr: ${endOf(stderr, Math.max(60, Math.floor(room / 2)))}`,
  ];
  const suffix = notes.flatMap((text) => (text ? ` [${text}]` : [])).join("");
  return whatMoved(change, Math.max(20, room - suffix.length)) + suffix;
}

/** The end of an error is usually its cause, and the end of a path says the most. */
function endOf(text: string, room: number): string {
  const line = oneLine(text.trim());
  return line.length <= room ? line : `…${line.slice(1 - room).replace(/^[\udc00-\udfff]/, "")}`;
}

function whatMoved(change: Change, room: number): string {
  const { from, to, added, removed, error, paths, morePaths = 0, excerpt } = change;
  if (to === null) {
    // A stream may still have items from before it failed.
    const cause = oneLine(`cannot measure: ${error}`, added.length > 0 ? Math.floor(room / 2) : room);
    return added.length > 0 ? `${cause}; ${linesText(change, room - cause.length - 2)}` : cause;
  }
  const moved = added.length + removed.length + (change.more ?? 0);
  // One item put at the head of a list with no names moves every path after it, and only one line.
  if (paths && !(paths.length > 2 * moved && to.includes("\n")))
    return listed(
      paths.map((one) => (room) => pathText(one, room)),
      morePaths,
      room,
      "; ",
    );
  if (moved === 0) return to === "" ? "(empty)" : oneLine(to, Math.min(room, 80));

  const isStream = to === "" && added.length > 0;
  if (isStream || from?.includes("\n") || to.includes("\n")) return linesText(change, room);
  if (excerpt) return contrast(excerpt.from, excerpt.to, room);
  if (from === null) return `(none) → ${to === "" ? "(empty)" : oneLine(to, room - 9)}`;
  return from === to ? linesText(change, room) : contrast(from, to, room);
}

function pathText({ path, from, to }: PathChange, room: number): string {
  const name = endOf(path, Math.max(40, Math.floor(room * 0.6)));
  const [was, is] = [from, to].map((value) =>
    value === undefined ? "(none)" : typeof value === "string" ? value : JSON.stringify(value),
  );
  // The number 1 and the text "1" would read alike.
  const sides = was === is ? [from, to].map((value) => JSON.stringify(value) ?? "(none)") : [was, is];
  return `${name}: ${contrast(sides[0] ?? "", sides[1] ?? "", room - name.length - 2)}`;
}

type Part = (room: number) => string;

function linesText({ added, removed, more = 0, excerpt, folded }: Change, room: number): string {
  if (folded) {
    const parts = folded.map(({ line, count }): Part => {
      const times = count > 1 ? ` (×${count})` : "";
      return (room) => `+ ${itemText(line, room - 2 - times.length)}${times}`;
    });
    const unlisted = added.length + more - folded.reduce((sum, { count }) => sum + count, 0);
    return listed(
      parts,
      unlisted,
      room,
      " | ",
      folded.map(({ count }) => count),
    );
  }

  // A line that was replaced by one that starts the same is shown as that one difference.
  const [fresh, gone] = excerpt ? [added.slice(1), removed.slice(1)] : [[...added], removed];
  const pairs = excerpt ? [excerpt] : [];
  const unpaired: string[] = [];
  for (const from of gone) {
    const at = fresh.findIndex((line) => line !== from && gist(line) === gist(from));
    const [to] = at < 0 ? [] : fresh.splice(at, 1);
    if (to === undefined) unpaired.push(from);
    else pairs.push({ from, to });
  }
  const signed = (sign: string, lines: readonly string[]) => lines.map((line) => `${sign} ${line.trim()}`);
  const all = [...signed("+", fresh), ...signed("-", unpaired)];
  // Lines that hold only a bracket, as in indented JSON, say nothing beside any other.
  const telling = all.filter((line) => !BRACKET.test(line));
  const lines = telling.length + pairs.length > 0 ? telling : all;
  const parts = [
    ...pairs.map(
      ({ from, to }): Part =>
        (room) =>
          contrast(from, to, room),
    ),
    ...lines.map(
      (line): Part =>
        (room) =>
          itemText(line, room),
    ),
  ];
  return listed(parts, more, room, " | ");
}

/** As much of a line as is sure to be shown. */
const gist = (line: string) =>
  oneLine(line.trim(), MOST)
    .replace(/\s+/g, " ")
    .slice(0, LEAST - 4);

/** Java and Node end a trace with lines like these, and name the cause above them. */
const FRAME = /^(?:\s+at |\s+\.\.\. \d|\}$|Node\.js v)/;
const CAUSE = /^(?:Caused by: |[\w.$]{0,200}(?:Error|Exception)\b)/;

/** An event of several lines, such as a traceback, is known by its first line and its last, or its cause. */
function itemText(item: string, room: number): string {
  const [first = "", ...rest] = item.trim().split("\n");
  const cause = FRAME.test(rest.at(-1) ?? "") ? rest.findLast((line) => CAUSE.test(line)) : undefined;
  const last = (cause ?? rest.at(-1))?.trim();
  if (last === undefined || item.length <= room / 2) return oneLine(item.trim(), room);
  const ending = oneLine(last, Math.max(Math.floor(room * 0.6), room - first.length - 3));
  return `${oneLine(first, Math.max(10, room - ending.length - 3))} … ${ending}`;
}

/** As many parts as fit, and a count of the rest. `weights` says for how many each part stands. */
function listed(
  parts: readonly Part[],
  more: number,
  room: number,
  separator: string,
  weights: readonly number[] = [],
): string {
  const shown: string[] = [];
  let left = parts.length === 1 && more === 0 ? room : room - " (+0,000,000 more)".length;
  for (const part of parts) {
    const text = part(Math.max(LEAST, parts.length === 1 ? left : Math.min(left, MOST)));
    if (shown.length > 0 && text.length > left) break;
    shown.push(text);
    left -= text.length + separator.length;
  }
  const rest = parts.reduce((sum, _, at) => sum + (at < shown.length ? 0 : (weights[at] ?? 1)), more);
  return `${shown.join(separator)}${rest > 0 ? ` (+${rest} more)` : ""}`;
}
