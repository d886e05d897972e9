import { count, printable } from "@watch/core/internal";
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
  const { type, watch, key, title, body, wording, options = [], evidence } = message;
  const line = (role: Line["role"], label: string, ...fields: (string | undefined)[]): Line[] =>
    fields.some(Boolean) ? [{ role, label, rank, fields: fields.map((field) => field ?? "") }] : [];
  const detail = (label: string, ...fields: (string | undefined)[]) =>
    wording === undefined ? line("detail", label, ...fields) : [];
  return [
    ...detail(`${type.toUpperCase()} `, watch, ": ", title ?? key),
    ...line("kept", "Ended: ", message.ended),
    ...line("body", "> ", (wording ?? body).trimEnd()),
    ...detail("Stakes: ", message.stakes),
    ...line("kept", "Options: ", ...options.flatMap((option) => [" | ", option]).slice(1)),
    ...detail("Recommended: ", message.recommendation),
    ...line("kept", "Answer by: ", message.expiresAt),
    ...detail("With no answer: ", message.otherwise),
    ...line("id", "Ping id: ", idToAnswer(message)),
    ...line(message.answerUrl ? "id" : "detail", "To answer: ", message.answerUrl ?? message.howToAnswer),
    ...line("kept", "Evidence: ", ...evidence.flatMap(evidenceFields).slice(1)),
  ];
}

/** A reminder is not answered itself: it points to the ping that is waiting. */
function idToAnswer({ type, id, about }: Message): string | undefined {
  if (type === "reminder") return about;
  return type === "ask" ? (about ?? id) : undefined;
}

function evidenceFields({ subject, value, source, at }: EvidenceEntry): string[] {
  return ["; ", subject, " = ", value, " (", source, ", ", at, ")"];
}

const MARK = "…[cut]";
/** The body and each detail keep at least this length while anything else can still be cut. */
const GIST = 200;
/** Under this length a field says nothing, so whole lines are shortened instead. */
const LEGIBLE = 32;
const ALL = Number.POSITIVE_INFINITY;

export interface FitOptions {
  /** The most that `measure` may give for the result. By default nothing is cut. */
  limit?: number;
  /** The size of escaped text in the service's unit. By default, UTF-16 units. */
  measure?: (text: string) => number;
  /** Makes text inert for the service. It runs after the cut, so an escape is never split. */
  escape?: (text: string) => string;
}

export interface Line {
  label: string;
  /** Raw text. Each field is shortened by itself, so a long value does not cost its source. */
  fields: string[];
  /** A `body` gives way first, then a `detail`, then what is `kept`. An `id` is useless unless whole. */
  role: "body" | "detail" | "kept" | "id";
  /** When not even the labels fit, the lines of the highest ranks are left out. */
  rank: number;
}

/** The longest that a field of each role, and a whole line, may be; and how many ranks are shown. */
type Caps = Partial<Record<Line["role"] | "line" | "ranks", number>>;

/** From the mildest cut to the harshest. The first that can fit is used, with the largest `n` that does. */
const CUTS: ((n: number) => Caps)[] = [
  (n) => ({ body: GIST + n }),
  (n) => ({ body: GIST, detail: GIST + n }),
  (n) => ({ body: n, detail: n }),
  (n) => ({ body: LEGIBLE + n, detail: LEGIBLE + n, kept: LEGIBLE + n }),
  (n) => ({ line: n }),
  (n) => ({ line: 2 * LEGIBLE, ranks: 1 + n }),
];

/** Writes the lines as escaped text that is never over the limit, and marks each cut. */
function fit(lines: Line[], options: FitOptions): string {
  const { limit = ALL, measure = (text) => text.length, escape: inert = (text) => text } = options;
  const whole = write(lines, {});
  const fits = (text: string) => measure(inert(text)) <= limit;
  if (fits(whole)) return inert(whole);

  const attempts = CUTS.map((caps) => (n: number) => write(lines, caps(n)));
  const bare = (n: number) => shorten(whole, n).replace(/\\(u[\da-f]{0,3})?(?=…\[cut\]$)/, "");
  const attempt = [...attempts, bare].find((attempt) => fits(attempt(0)));
  return attempt ? inert(attempt(largest(whole.length, (n) => fits(attempt(n))))) : "";
}

/**
 * Searches for a large number, up to `max`, that passes; 0 is known to. It doubles upward, so that no text far
 * over the limit is built.
 */
function largest(max: number, passes: (n: number) => boolean): number {
  let good = 0;
  let bad = 1;
  while (bad <= max && passes(bad)) [good, bad] = [bad, bad * 2];
  while (bad - good > 1) {
    const middle = Math.floor((good + bad) / 2);
    if (passes(middle)) good = middle;
    else bad = middle;
  }
  return good;
}

function write(lines: Line[], caps: Caps): string {
  const shown = lines.filter(({ rank }) => rank < (caps.ranks ?? ALL));
  const written = shown.map(({ label, fields, role }) => {
    const joined = fields.map((field) => shorten(field, caps[role])).join("");
    const text = role === "id" ? joined : shorten(joined, caps.line);
    // Every line starts with a label of ours, so watched text cannot supply its own.
    return label + printable(text.replace(/\r?\n/g, role === "body" ? `\n${label}` : " ⏎ "));
  });
  if (shown.length < lines.length) written.push(`${MARK} ${count(lines.length - shown.length, "more line")}`);
  return written.join("\n");
}

let graphemes: Intl.Segmenter | undefined;

/** The whole graphemes in the first `max` units, and the mark, unless that would save nothing. */
function shorten(text: string, max = ALL): string {
  if (text.length <= max + MARK.length) return text;
  graphemes ??= new Intl.Segmenter();
  // Whether a grapheme ends at `max` depends on one more code point, which is at most two units.
  const end = graphemes.segment(text.slice(0, max + 2)).containing(max)?.index ?? 0;
  return text.slice(0, end) + MARK;
}
