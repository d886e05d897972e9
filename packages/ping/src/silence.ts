import type { Instant } from "@watch/core";
import { DAY, MINUTE } from "@watch/core/internal";
import type { Message } from "./message.ts";
import type { QuietHours } from "./policy.ts";
import type { Mute, Pings } from "./state.ts";

/**
 * Holds new pings and reminders until `until`, after which what is still open is sent. Recoveries
 * and corrections pass. It replaces any mute of the same `key`, so muting until now lifts one.
 */
export function mute(
  pings: Pings,
  { key, from, until }: { key?: string | undefined; from?: Instant | undefined; until: Instant },
  now: Instant,
): Pings {
  const all = [
    ...pings.mutes.filter((other) => other.key !== key),
    { key, from: +(from ?? now), until: +until },
  ];
  const muted = { ...pings, mutes: all.filter((one) => one.until > +now) };
  // A muted notice waits in the outbox, since it has no incident on which to be held.
  const outbox = pings.outbox.map((queued) =>
    queued.message.type === "notice" && queued.attempts === 0
      ? { ...queued, nextAt: audibleAt(muted, queued.message, +now) }
      : queued,
  );
  return { ...muted, outbox };
}

/** A mute with no key covers every ping, and one that ends in `*` every key that starts so. */
function covers({ key }: Mute, about: string): boolean {
  return key === undefined || (key.endsWith("*") ? about.startsWith(key.slice(0, -1)) : about === key);
}

/** The first time from `from` on at which neither a mute nor the quiet hours hold a message. */
export function audibleAt(
  { mutes, policy: { quietHours } }: Pings,
  { key, severity }: Pick<Message, "key" | "severity">,
  from: number,
): number {
  const hours = quietHours?.except.includes(severity) ? undefined : quietHours;
  for (let at = from; ; ) {
    const muted = mutes.find((one) => covers(one, key) && one.from <= at && at < one.until);
    const next = muted?.until ?? (hours ? endOfQuiet(hours, at) : at);
    if (next === at) return at;
    at = next;
  }
}

const MINUTES_A_DAY = DAY / MINUTE;

/** A step toward the end of the quiet hours. It is at most half an hour, so that a clock change is not stepped over. */
function endOfQuiet({ from, to, zone }: QuietHours, at: number): number {
  const minute = minuteOfDay(zone, at);
  const quiet = from < to ? minute >= from && minute < to : minute >= from || minute < to;
  const left = (to - minute + MINUTES_A_DAY) % MINUTES_A_DAY;
  return quiet ? at - (at % MINUTE) + Math.min(left, 30 - (minute % 30)) * MINUTE : at;
}

const clocks = new Map<string, Intl.DateTimeFormat>();

function minuteOfDay(timeZone: string, at: number): number {
  const clock =
    clocks.get(timeZone) ??
    new Intl.DateTimeFormat("en-GB", { timeZone, timeStyle: "short", hourCycle: "h23" });
  clocks.set(timeZone, clock);
  const [hours, minutes] = clock.format(at).split(":");
  return Number(hours) * 60 + Number(minutes);
}
