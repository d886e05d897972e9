import { formatDistanceStrict } from "date-fns/formatDistanceStrict";
import { parseISO } from "date-fns/parseISO";
import { ok, type Result } from "neverthrow";
import { fail, type WatchError } from "./error.ts";
import { quote } from "./text.ts";

/** A moment: a `Date`, or milliseconds since the epoch. */
export type Instant = Date | number;

/** ISO 8601 in UTC, with milliseconds only where there are some. */
export function formatTime(at: Instant): string {
  const ms = Math.trunc(+at);
  const millisecond = ((ms % 1000) + 1000) % 1000;
  if (ms - millisecond !== lastSecond.ms) {
    lastSecond = { ms: ms - millisecond, text: new Date(ms - millisecond).toISOString().slice(0, -5) };
  }
  return millisecond === 0
    ? `${lastSecond.text}Z`
    : `${lastSecond.text}.${String(millisecond).padStart(3, "0")}Z`;
}

/** Caches the last second that was formatted: `toISOString` is slow, and most calls fall in the same second. */
let lastSecond = { ms: 0, text: "1970-01-01T00:00:00" };

/** "5 minutes ago", "in 2 hours". */
export function formatAge(at: Instant, now: Instant): string {
  return Math.abs(+now - +at) < 1000 ? "just now" : formatDistanceStrict(at, now, { addSuffix: true });
}

const MONTHS = "january february march april may june july august september october november december".split(
  " ",
);
/** What `Date.parse` reads exactly, and fast. It would roll a day that a month lacks into the next. */
const PLAIN_ISO =
  /^\d{4}-(?!02-(?:29|3)|(?:0[469]|11)-31)(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{3})?Z$/;
const TIME_OF_DAY =
  /(?:t|,? +(?:at )?|_)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? *(?:([ap])\.?m\.?)? *(?:z|(?:utc|gmt)?(?:([+-](?:[01]\d|2[0-3])):?(\d\d)?)?)(?: utc| \([a-z ]+\))?$/;

/**
 * Reads a time as people and programs write one: ISO 8601, epoch seconds or milliseconds, RFC 2822,
 * or a date with the month's name. With no zone it is UTC. A date such as 01/02/2026 is refused,
 * because it names two days.
 */
export function parseTime(text: string): Result<number, WatchError> {
  if (PLAIN_ISO.test(text)) return ok(Date.parse(text));
  const unreadable = () =>
    fail("bad-time", `${quote(text)} is not a time. Write it like 2026-08-09T18:12:00Z.`);
  if (text.length > 80) return unreadable();
  const spelling = text.trim().toLowerCase().replace(/\s+/g, " ");
  if (/^\d{9,10}(\.\d+)?$/.test(spelling)) return ok(Math.round(Number(spelling) * 1000));
  if (/^\d{12,13}(\.0+)?$/.test(spelling)) return ok(Number(spelling));

  const iso = spelling.replace(/^(\d{4})(\d\d)(\d\d)t(\d\d)(\d\d)(\d\d)/, "$1-$2-$3t$4:$5:$6");
  const clock = TIME_OF_DAY.exec(iso);
  const days = daysNamedBy(clock ? iso.slice(0, clock.index) : iso);
  if (days.length > 1) {
    return fail(
      "ambiguous-date",
      `${quote(text)} could be ${days.join(" or ")}. Write the date as YYYY-MM-DD.`,
    );
  }
  const at = days[0] === undefined ? Number.NaN : +parseISO(`${days[0]}T${timeOfDay(clock)}`);
  // An offset can carry a time out of the years that have four digits, where it would not read back.
  const year = new Date(at).getUTCFullYear();
  return year >= 0 && year <= 9999 ? ok(at) : unreadable();
}

/** Every calendar day that the words can mean, as YYYY-MM-DD. */
function daysNamedBy(words: string): string[] {
  const parts = words
    .replace(/^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /, "")
    .replace(/(\d)(st|nd|rd|th)\b/, "$1")
    .split(/[-/., ]+/);
  const [first = "", second = "", third = ""] = parts;
  if (parts.length !== 3) return [];
  if (/^\d{4}$/.test(first)) return day(first, second, third);
  if (!/^\d{4}$/.test(third)) return [];
  return [...new Set([...day(third, first, second), ...day(third, second, first)])];
}

function day(year: string, month: string, date: string): string[] {
  const named = month.length < 3 ? 0 : MONTHS.findIndex((name) => name.startsWith(month)) + 1;
  const number = /^\d\d?$/.test(month) ? Number(month) : named;
  const exists = number >= 1 && number <= 12 && /^\d\d?$/.test(date);
  return exists ? [`${year}-${String(number).padStart(2, "0")}-${date.padStart(2, "0")}`] : [];
}

function timeOfDay(clock: RegExpExecArray | null): string {
  if (!clock) return "00:00:00Z";
  const [, hours, minutes, seconds = "00", fraction = "0", half, zoneHours, zoneMinutes = "00"] = clock;
  if (half && Number(hours) > 12) return "invalid";
  const hour = half ? (Number(hours) % 12) + (half === "p" ? 12 : 0) : Number(hours);
  const zone = zoneHours ? `${zoneHours}:${zoneMinutes}` : "Z";
  return `${String(hour).padStart(2, "0")}:${minutes}:${seconds}.${fraction.slice(0, 3)}${zone}`;
}

/** Every HTTP date is in UTC, even in the old form that names no zone. */
export function parseHttpDate(text: string): number {
  return Date.parse(/:\d\d \d{4}$/.test(text) ? `${text} GMT` : text);
}
