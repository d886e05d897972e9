import { type Duration, formatDuration, parseDuration, type WatchError } from "@watch/core";
import { fail, messageOf, quote } from "@watch/core/internal";
import { Cron } from "croner";
import { ok, type Result } from "neverthrow";
import * as z from "zod/mini";
import { fromAwsForm } from "./aws-cron.ts";
import type { Cadence } from "./cadence-schema.ts";

/** When to poll: a duration, a cron expression (in UTC unless it has a `zone`), or only on a named trigger. */
export type Every = Duration | { cron: string; zone?: string | undefined } | { trigger: string };

const MAX_MISSED = 1000;

const everyShape = z.union(
  [
    z.string(),
    z.strictObject({ cron: z.string(), zone: z.optional(z.string()) }),
    z.strictObject({ trigger: z.string().check(z.minLength(1)) }),
  ],
  'expected a duration such as "2m", a cron expression, { cron, zone } or { trigger }',
);

/** An `Every` in a definition, read as a cadence. */
export const everySchema = z.pipe(
  everyShape,
  z.transform((every: Every, context): Cadence => {
    const cadence = parseCadence(every);
    if (cadence.isErr())
      context.issues.push({ code: "custom", message: cadence.error.message, input: every });
    return cadence.unwrapOr({ kind: "trigger", name: "" });
  }),
);

export function looksLikeCron(text: string): boolean {
  return /^\s*@|\*/.test(text) || (text.trim().split(/\s+/).length >= 5 && parseDuration(text).isErr());
}

export function parseCadence(every: Every): Result<Cadence, WatchError> {
  if (typeof every !== "string")
    return "trigger" in every ? ok({ kind: "trigger", name: every.trigger }) : parseCron(every);
  if (looksLikeCron(every)) return parseCron({ cron: every });
  return parseDuration(every).andThen((ms) =>
    ms > 0
      ? ok({ kind: "interval", ms } as const)
      : fail("bad-duration", 'must be longer than zero, such as "30s"'),
  );
}

function parseCron({
  cron,
  zone = "UTC",
}: {
  cron: string;
  zone?: string | undefined;
}): Result<Cadence, WatchError> {
  try {
    if (zone !== "UTC") new Intl.DateTimeFormat("en", { timeZone: zone });
  } catch {
    return fail("bad-zone", `${quote(zone)} is not a time zone. Give an IANA name, such as Europe/Paris.`);
  }
  const wrong = (why: string) =>
    fail(
      "bad-cron",
      `${quote(cron)} ${why}. Write five fields, such as "${fromAwsForm(cron) ?? "0 9 * * 1-5"}".`,
    );
  // croner would take text with a colon for a date.
  if (cron.includes(":")) return wrong("is not a cron expression");
  // croner also accepts a year field, and once that year had passed the watch would never poll.
  if (cron.trim().split(/\s+/).length > 6) return wrong("has too many fields");
  try {
    const cadence = { kind: "cron", cron: cron.trim(), zone } as const;
    return nextFire(cadence, 0, 0) === undefined ? wrong("never fires") : ok(cadence);
  } catch (thrown) {
    return wrong(`is not a cron expression (${messageOf(thrown).replace(/^CronPattern: |\.$/g, "")})`);
  }
}

const crons = new Map<string, Cron>();

/** With no job to run, a `Cron` starts no timer: it only does the calendar. */
function calendarOf({ cron, zone }: { cron: string; zone: string }): Cron {
  const key = `${zone} ${cron}`;
  // By default, a list of times such as `30 1,13 * * *` would be dropped or doubled by a clock change.
  const calendar = crons.get(key) ?? new Cron(cron, { timezone: zone, fixedTimeRule: "no-wildcard" });
  if (crons.size < 1000) crons.set(key, calendar);
  return calendar;
}

/**
 * The first time after `now`, for a cadence that was last due at `last`. An interval keeps its beat,
 * so however many times were missed, one poll stands for them. A trigger has no next time.
 */
export function nextFire(cadence: Cadence, last: number, now: number): number | undefined {
  switch (cadence.kind) {
    case "interval":
      return nextBeat(last, cadence.ms, now);
    case "cron":
      return calendarOf(cadence)
        .nextRun(new Date(Math.max(last, now)))
        ?.getTime();
    case "trigger":
      return undefined;
  }
}

export function nextBeat(last: number, interval: number, now: number): number {
  return last + (Math.floor(Math.max(0, now - last) / interval) + 1) * interval;
}

/** How many times a cadence fell due after `from`, up to and including `to`. A cron's are counted to 1,000. */
export function firesBetween(cadence: Cadence, from: number, to: number): number {
  if (cadence.kind === "interval") return Math.max(0, Math.floor((to - from) / cadence.ms));
  let fires = 0;
  for (
    let at = nextFire(cadence, from, from);
    at !== undefined && at <= to && fires < MAX_MISSED;
    at = nextFire(cadence, at, at)
  )
    fires++;
  return fires;
}

/** The time from one poll to the next. For a cron that is uneven, it is the first such time of 2024. */
export function usualInterval(cadence: Cadence): number | undefined {
  if (cadence.kind !== "cron") return cadence.kind === "interval" ? cadence.ms : undefined;
  const first = nextFire(cadence, 0, Date.UTC(2024, 0, 1));
  const second = first && nextFire(cadence, first, first);
  return first && second && second - first;
}

export function describeCadence(cadence: Cadence): string {
  switch (cadence.kind) {
    case "interval":
      return `every ${formatDuration(cadence.ms)}`;
    case "cron":
      return `at \`${cadence.cron}\` in ${cadence.zone}`;
    case "trigger":
      return `on the trigger ${cadence.name}`;
  }
}
