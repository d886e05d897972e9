import { orThrow } from "@watch/core";
import { stableJson } from "@watch/core/internal";
import * as z from "zod/mini";
import { SIMPLIFY_PATTERN, timeLimited } from "./time-limit.ts";

/**
 * Finding one match takes linear time, but finding all can take quadratic time. A text shorter than this needs
 * no time limit.
 */
const SHORT = 2048;

/** A pattern whose time grows in step with the text, so that it cannot hang. */
export interface LinearPattern {
  readonly source: string;
  /** Whether it matches anywhere in the text. */
  test(text: string): boolean;
  /** Replaces every match that is not empty. The replacement is literal: `$1` is not a group. */
  replaceAll(text: string, replacement: string): string;
}

/** What to ignore. A match becomes `<masked>`, unless the mask has a `replacement` of its own. */
export type Mask = RegExp | (LinearPattern & { readonly replacement?: string });

export const MASKED = "<masked>";

const maskSchema = z.custom<Mask>(
  (mask) =>
    mask instanceof RegExp || (typeof mask === "object" && typeof Object(mask).replaceAll === "function"),
  "expected a regular expression, such as /\\d+ms/, or a ready-made mask, such as masks.times",
);

/** One pattern or a list, read as a list of patterns that each find every match. */
export const masksSchema = z.pipe(
  z.transform((masks): unknown[] => (Array.isArray(masks) ? masks : [masks])),
  z.array(
    z.pipe(
      maskSchema,
      z.transform((mask: Mask) =>
        mask instanceof RegExp ? new RegExp(mask, `${mask.flags.replace(/[gy]/g, "")}g`) : mask,
      ),
    ),
  ),
);

/** A copy of a text or a structure with every match masked. Throws if the patterns take too long. */
export function applyMasks(state: unknown, masks: readonly Mask[]): unknown {
  const maskText = (text: string) => masks.reduce(applyMask, text);
  const walk = (value: unknown): unknown => {
    if (typeof value === "string") return maskText(value);
    if (typeof value !== "object" || value === null || value instanceof Date) return value;
    if (Array.isArray(value)) return value.map(walk);
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, walk(item)]));
  };
  // Checked as JSON first, because `walk` would flatten a Map and loop for ever on a cycle.
  const { length } = typeof state === "string" ? state : orThrow(stableJson(state));
  if (length < SHORT && !masks.some((mask) => mask instanceof RegExp)) return walk(state);
  return timeLimited({ what: "A mask", fix: SIMPLIFY_PATTERN, length }, () => walk(state));
}

function applyMask(text: string, mask: Mask): string {
  if (mask instanceof RegExp) return text.replace(mask, (found) => found && MASKED);
  return mask.replaceAll(text, mask.replacement ?? MASKED);
}

const DAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)";
const MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)";
const CLOCK = String.raw`\d\d?:\d\d(?::\d\d(?:[.,]\d{1,9})?)?`;
const OFFSET = String.raw`[+-]\d\d(?::?\d\d)?`;
const ZONE = `(?:UTC|[A-Z]{1,3}T|${OFFSET})`;
const UNIT = "(?:ns|us|µs|ms|(?:millisecond|second|sec|minute|min|hour|hr|day|week)s?|[smhd])";

/**
 * The forms that noise takes, longest first. Each reads the same to RegExp and to RE2, and every repeat
 * is bounded, which keeps even a backtracking engine linear.
 */
export const FORMS = {
  times: [
    String.raw`\b\d{4}[-/]\d\d[-/]\d\d[T ]${CLOCK}(?:Z|${OFFSET})?`,
    String.raw`\b(?:${DAY},? )?\d\d?[ /]${MONTH}[ /]\d{4}[ :]${CLOCK}(?: [AP]M)?(?: ${ZONE})?\b`,
    String.raw`\b(?:${DAY} )?${MONTH} {1,2}\d\d? ${CLOCK}(?: [AP]M)?(?:(?: ${ZONE})? \d{4})?\b`,
    String.raw`\b${CLOCK}(?: [AP]M)?\b`,
    String.raw`\b[12]\d{9}(?:\.\d{1,9}|\d{3}|\d{6}|\d{9})?\b`,
  ],
  durations: [String.raw`\b(?:\d{1,12}(?:\.\d{1,9})? ?${UNIT}){1,4}\b`],
  pids: [String.raw`\b(?:p?pid|P?PID|Pid)"?[ :=]{1,3}\d{1,10}\b`],
  uuids: [String.raw`\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b`],
} as const;

/** A name as it is written in a sentence, or in capitals. In lower case, "may" and "march" are words. */
const cased = (names: string) => `(?:${names}|${names.toUpperCase()})`;
const MONTHS =
  "Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t(?:ember)?)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?";
const WEEKDAYS =
  "Mon(?:day)?|Tue(?:s(?:day)?)?|Wed(?:nesday)?|Thu(?:rs?(?:day)?)?|Fri(?:day)?|Sat(?:urday)?|Sun(?:day)?";
/** Not in the middle of a word, a version or an address. */
const START = String.raw`(?<!\w|\d[.,:]|\w-(?=\d{1,2}\.))`;
const END = String.raw`(?![\w%]|[.,]\d)`;

function calendarDates(): string[] {
  const gap = String.raw`[ \u00a0]{1,2}`;
  const [month, anyMonth] = [cased(MONTHS), cased(`${MONTHS}|${MONTHS.toLowerCase()}`)];
  const [d, m, year] = [
    String.raw`(?:3[01]|[12]\d|0?[1-9])`,
    "(?:1[0-2]|0?[1-9])",
    String.raw`(?:19|20)\d\d`,
  ];
  const day = `${d}(?:st|nd|rd|th)?`;
  const forms = [
    `${year}(?:-${m}-${d}|/${m}/${d})`,
    String.raw`${d}(?:/${d}/(?:${year}|\d\d)|-${d}-${year}|\.${m}\.${year})`,
    String.raw`${d}[-/]${anyMonth}[-/](?:${year}|\d\d)|${year}[-/ ]${month}[-/ ]${d}`,
    String.raw`${day}\.?${gap}(?:of )?(?:${anyMonth}\.?,?${gap}${year}|${month})`,
    String.raw`${month}\.?${gap}(?:(?:the )?${day}(?:,?${gap}${year}|(?= ${CLOCK}))?|${year})`,
  ];
  return [
    String.raw`${START}(?:${cased(WEEKDAYS)}\.?,?${gap}(?:the )?)?(?:${forms.join("|")})(?:(?=T\d)|${END})`,
  ];
}

function relativeAges(): string[] {
  const unit = "(?:second|sec|minute|min|hour|hr|day|week|wk|month|mo|year|yr)s?";
  const about = "(?:(?:[Aa]bout|[Aa]lmost|[Oo]ver|[Nn]early|[Ll]ess than|[Mm]ore than) )?";
  const number = String.raw`\d{1,4}(?:\.\d{1,3})?`;
  const words =
    "[Aa]n?|[Aa] few|[Aa] couple of|[Hh]alf an?|[Ss]everal|[Oo]ne|[Tt]wo|[Tt]hree|[Ff]our|[Ff]ive|[Ss]ix|[Ss]even|[Ee]ight|[Nn]ine|[Tt]en";
  const part = String.raw`(?:${number}[ \u00a0]?|(?:${words}) )${unit}`;
  const span = `${about}${part}(?:(?:,? and |, | )${part}){0,3}`;
  const forms = [
    String.raw`(?:${span}\.?|(?:${number}[smhdwy] ?){1,4}|(?:[Aa] )?[Mm]oments?|[Ss]econds)[ \u00a0]ago`,
    `(?<=\\b(?:[Uu]p|[Ii]n) )${span}`,
    `${span} from now`,
    "[Jj]ust now|[Yy]esterday|[Tt]oday|[Tt]omorrow|(?:[Ll]ast|[Nn]ext) (?:week|month|year)",
    // As kubectl writes an age. It turns to hours at 180 minutes, so `250m` is a quantity.
    String.raw`(?<![-/=])(?:\d{1,3}(?:y\d{1,3}d|d\d\d?h|h\d\d?m(?:\d\d?s)?|m\d\d?s|[shdy])|(?:1[0-7]\d|\d\d?)m)(?![-/])`,
  ];
  // A column's padding shrinks as the age in it grows, so all but one space of it is masked too.
  return [`${START}(?:${forms.join("|")})${END}(?: {1,40}(?= ))?`];
}

function readyMade(forms: readonly string[], replacement?: string): Mask {
  const source = forms.join("|");
  let compiled: RegExp | undefined;
  const pattern = () => (compiled ??= new RegExp(source, "g"));
  return {
    source,
    test: (text) => text.search(pattern()) >= 0,
    replaceAll: (text, by) => text.replace(pattern(), () => by),
    ...(replacement !== undefined && { replacement }),
  };
}

/**
 * Masks for the usual noise. None can hang.
 *
 * @example command("make test", { mask: [masks.colours, masks.durations] })
 */
export const masks = {
  /** Times of day, with their date if they have one, and Unix times. A date alone is kept. */
  times: readyMade(FORMS.times),
  /** A number with a unit of time: `12ms`, `1h30m`, `3 minutes`. */
  durations: readyMade(FORMS.durations),
  /** A date, with its weekday: `Mon, 3 Jan 2026`, `January 3rd`, `03/01/2026`. For its time, put `times` first. */
  "calendar-dates": readyMade(calendarDates()),
  /** How long ago: `3 minutes ago`, `just now`, `yesterday`, `2d3h`, `Up About an hour`. */
  "relative-ages": readyMade(relativeAges()),
  /** A labelled process id: `pid 12`, `PID=12`. */
  pids: readyMade(FORMS.pids),
  uuids: readyMade(FORMS.uuids),
  /** Terminal colours and cursor moves. They are removed, so put this mask first. */
  colours: readyMade([String.raw`\x1b\[[0-9;:?]{0,64}[A-Za-z]`], ""),
} as const;
