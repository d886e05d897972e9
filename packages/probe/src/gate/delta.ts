import { oneLine } from "@watch/core/internal";
import { aroundDifference } from "../describe/difference.ts";
import { type Folded, fold } from "../describe/fold.ts";
import { type PathChange, pathsBetween } from "../describe/paths.ts";
import { hasNews } from "./backlog.ts";
import type { Move } from "./move.ts";
import { ABSENT, textOf } from "./state.ts";

const MAX_LINES = 20;
const LONG = 200;

/** What moved in one check since it was last told. */
export interface Change {
  check: string;
  /** The item's key, where the check is a set. The text of an item that is not listed is empty. */
  item?: string;
  /** The text of the last value told, or `null` if there has been none. */
  from: string | null;
  /** The text of the state now, or `null` for cannot-measure. */
  to: string | null;
  /** Lines, or a stream's items. */
  added: string[];
  removed: string[];
  /** How many lines or items are left out of `added` and `removed`. */
  more?: number;
  /** Why the check cannot be measured. */
  error?: string;
  /** What moved other than lines: the exit code, the status, the order, or being measurable again. */
  note?: string;
  /** Present where the check says what is healthy. */
  healthy?: boolean;
  /** For a structure, or text that is JSON: the first 100 values that differ, with `morePaths` counting the rest. */
  paths?: PathChange[];
  morePaths?: number;
  /** For a long line that was replaced: each side, cut around the difference. */
  excerpt?: { from: string; to: string };
  /** For a stream whose items were folded or ranked: the first 20, the gravest and rarest first. */
  folded?: Folded[];
  /** The end of what a command that failed wrote to stderr. */
  stderr?: string;
}

export function describeMove(move: Move): Change {
  const { check, from, to, backlog } = move;
  const lines = hasNews(backlog)
    ? { added: backlog.items, removed: [], more: backlog.dropped }
    : lineDelta(from?.text ?? "", textOf(to) ?? from?.text ?? "");
  const { added, removed, more } = lines;
  const { health } = move;
  const turn = health && health.from !== health.to ? [health.to ? "healthy again" : "unhealthy"] : [];
  const unjudged = move.ruleError === undefined ? [] : [`told because matters failed: ${move.ruleError}`];
  const note = [...turn, ...notesOn(move, added.length + removed.length > 0), ...unjudged].join("; ");
  return {
    check,
    ...(move.item !== undefined && { item: move.item }),
    from: textOf(from),
    to: textOf(to),
    added,
    removed,
    ...(more > 0 && { more }),
    ...(to.kind !== "value" && { error: to.error }),
    ...(note !== "" && { note }),
    ...(health && { healthy: health.to }),
    ...(to.kind === "value" && to.stderr !== undefined && { stderr: to.stderr }),
    ...(hasNews(backlog)
      ? foldedOf(backlog.items)
      : from && to.kind === "value" && whereIn(from.text, to.text, lines)),
  };
}

function foldedOf(items: readonly string[]): Pick<Change, "folded"> {
  const folded = fold(items);
  return folded.every(({ line, count }, at) => count === 1 && line === items[at])
    ? {}
    : { folded: folded.slice(0, MAX_LINES) };
}

/** A journal keeps only the start of a long text, so the place that differs is found here, and kept beside it. */
function whereIn(
  from: string,
  to: string,
  { added, removed }: Pick<Change, "added" | "removed">,
): Pick<Change, "paths" | "morePaths" | "excerpt"> {
  if (from === to) return {};
  const found = pathsBetween(from, to);
  if (found) return { paths: found.paths.map(shortened), ...(found.more > 0 && { morePaths: found.more }) };
  const [was = "", is = ""] = [removed[0], added[0]];
  if (Math.min(was.length, is.length) <= LONG) return {};
  const [before, after] = aroundDifference(was, is, LONG / 2, 2 * LONG);
  return { excerpt: { from: before, to: after } };
}

function shortened(change: PathChange): PathChange {
  const { from, to } = change;
  if (typeof from !== "string" || typeof to !== "string" || Math.max(from.length, to.length) <= 2 * LONG)
    return change;
  const [before, after] = aroundDifference(from, to, LONG / 2, 2 * LONG);
  return { ...change, from: before, to: after };
}

function notesOn({ from, wasBlind, to, via, backlog }: Move, linesMoved: boolean): string[] {
  const notes = wasBlind && to.kind === "value" ? ["measurable again"] : [];
  if (backlog?.note !== undefined) notes.push(backlog.note);
  if (to.kind === "value" && to.hiddenFailure) notes.push("a stage of the pipeline failed");
  else if (to.kind === "value" && from?.hiddenFailure) notes.push("the pipeline works again");
  if (from === null || to.kind !== "value" || backlog) return notes;
  if ((from.fingerprint === ABSENT) !== (to.fingerprint === ABSENT))
    return [to.fingerprint === ABSENT ? "left" : "arrived"];
  if (from.exit !== to.exit) notes.push(`exit code ${from.exit ?? "none"} → ${to.exit ?? "none"}`);
  if (from.status !== to.status) notes.push(`status ${from.status ?? "none"} → ${to.status ?? "none"}`);
  if (!linesMoved && from.text !== to.text) {
    const reordered = linesOf(from.text).join("\n") !== linesOf(to.text).join("\n");
    notes.push(reordered ? "the order changed" : "the line endings changed");
  }
  if (
    from.text === to.text &&
    from.fingerprint !== to.fingerprint &&
    notes.length === 0 &&
    to.text.includes("***")
  )
    notes.push("a hidden value changed");
  if (via && !wasBlind && from.fingerprint === to.fingerprint) {
    notes.push(`back again after ${oneLine(textOf(via) ?? via.kind, 80)}`);
  }
  return notes;
}

/** Compares two texts as bags of lines, in linear time, so a line that only changed place is not listed. */
function lineDelta(from: string, to: string): { added: string[]; removed: string[]; more: number } {
  const [before, after] = withoutSharedEnds(linesOf(from), linesOf(to));
  const unmatched = new Map<string, number>();
  for (const line of before) unmatched.set(line, (unmatched.get(line) ?? 0) + 1);

  const added: string[] = [];
  for (const line of after) {
    const left = unmatched.get(line);
    if (left) unmatched.set(line, left - 1);
    else added.push(line);
  }
  const removed: string[] = [];
  for (const [line, left] of unmatched) for (let copy = 0; copy < left; copy++) removed.push(line);

  // Added and removed lines share one limit, and either may use what the other leaves.
  const shownRemoved = removed.slice(0, Math.max(MAX_LINES / 2, MAX_LINES - added.length));
  const shownAdded = added.slice(0, MAX_LINES - shownRemoved.length);
  const more = added.length + removed.length - shownAdded.length - shownRemoved.length;
  return { added: shownAdded, removed: shownRemoved, more };
}

/** Most changes touch a few lines of a long text, and comparing neighbours is far cheaper than hashing every line. */
function withoutSharedEnds(a: readonly string[], b: readonly string[]): [string[], string[]] {
  const shorter = Math.min(a.length, b.length);
  let start = 0;
  while (start < shorter && a[start] === b[start]) start++;
  let end = 0;
  while (end < shorter - start && a[a.length - 1 - end] === b[b.length - 1 - end]) end++;
  return [a.slice(start, a.length - end), b.slice(start, b.length - end)];
}

function linesOf(text: string): string[] {
  if (text === "") return [];
  const lines = text.split(text.includes("\r") ? /\r?\n/ : "\n");
  if (lines.at(-1) === "") lines.pop();
  return lines;
}
