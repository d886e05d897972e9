import { ok, type Result } from "neverthrow";
import * as z from "zod/mini";
import { fail, type WatchError } from "./error.ts";
import { quote } from "./text.ts";

/** A length of time that carries its unit: `"500ms"`, `"90s"`, `"1h30m"`, `"7d"`. */
export type Duration = string;

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS: [RegExp, number][] = [
  [/^(ms|msecs?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, SECOND],
  [/^(m|mins?|minutes?)$/, MINUTE],
  [/^(h|hrs?|hours?)$/, HOUR],
  [/^(d|days?)$/, DAY],
  [/^(w|weeks?)$/, 7 * DAY],
];
const LONGEST = 3650 * DAY;

/**
 * Reads a duration as milliseconds.
 *
 * @example parseDuration("1h30m") // ok(5_400_000)
 */
export function parseDuration(text: Duration): Result<number, WatchError> {
  const refuse = (why: string) =>
    fail("bad-duration", `${quote(String(text))} ${why}. Write it like 90s, 2m or 1h30m.`);
  const spelling = String(text).trim().toLowerCase();
  if (spelling === "" || spelling.length > 64) return refuse("is not a duration");

  let total = 0;
  let read = 0;
  for (const [part, amount, unit = ""] of spelling.matchAll(/(\d+(?:\.\d+)?|\.\d+)\s*([a-z]*)\s*/gy)) {
    const size = UNITS.find(([names]) => names.test(unit))?.[1];
    if (size === undefined) return refuse(unit === "" ? "has no unit" : `has the unknown unit "${unit}"`);
    total += Number(amount) * size;
    read += part.length;
  }
  if (read < spelling.length) return refuse("is not a duration");
  return total > LONGEST ? refuse("is longer than ten years") : ok(Math.round(total));
}

/** Writes milliseconds in the form that `parseDuration` reads. */
export function formatDuration(ms: number): Duration {
  let rest = Math.max(0, Math.round(ms));
  let text = "";
  for (const [unit, size] of Object.entries({ d: DAY, h: HOUR, m: MINUTE, s: SECOND, ms: 1 })) {
    if (rest >= size) text += `${Math.floor(rest / size)}${unit}`;
    rest %= size;
  }
  return text || "0s";
}

/** A duration in a definition, read as milliseconds. */
export const durationSchema = z.pipe(
  z.string({ error: 'expected a duration with its unit, such as "90s"' }),
  z.transform((text: string, context) => {
    const ms = parseDuration(text);
    if (ms.isErr()) context.issues.push({ code: "custom", message: ms.error.message, input: text });
    return ms.unwrapOr(1);
  }),
);

export const positiveDurationSchema = durationSchema.check(
  z.refine((ms) => ms > 0, 'must be longer than zero, such as "30s"'),
);
