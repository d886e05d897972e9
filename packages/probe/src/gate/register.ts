import * as z from "zod/mini";
import type { StoredBounds } from "./bounds.ts";

const MAX_STATES = 1000;

/** Sightings up to this one get the plain backoff. Each later one doubles it. */
const PLAIN_SIGHTINGS = 3;

const entrySchema = z.object({
  fingerprint: z.string(),
  seen: z.int(),
  /** A sighting before this time is not due. */
  until: z.number(),
  /** The last wake or baseline that carried this state. */
  toldAt: z.nullable(z.number()),
});
export type Entry = z.infer<typeof entrySchema>;

/**
 * The states that a check has known. The present one is kept apart from the rest, so that an
 * unchanged poll never touches the table.
 */
export const registerSchema = z.object({
  present: z.nullable(entrySchema),
  /** Oldest first, by `polledAt`: the last poll that gave the state. */
  past: z.array(z.extend(entrySchema, { polledAt: z.number() })),
});
export type Register = z.infer<typeof registerSchema>;

export const emptyRegister: Register = { present: null, past: [] };

export interface Sighting {
  register: Register;
  entry: Entry;
  due: boolean;
}

/** Records that the state has become `fingerprint`, the previous one having last been polled at `leftAt`. */
export function sight(
  register: Register,
  fingerprint: string,
  leftAt: number,
  now: number,
  bounds: StoredBounds,
): Sighting {
  const remembered = (entry: { polledAt: number }) => now - entry.polledAt < bounds.forgetAfter;
  const known = register.past.find((entry) => entry.fingerprint === fingerprint && remembered(entry));
  const past = register.past.filter((entry) => entry !== known && remembered(entry));
  if (register.present) past.push({ ...register.present, polledAt: leftAt });
  if (past.length >= MAX_STATES) past.shift();

  const seen = (known?.seen ?? 0) + 1;
  const doublings = Math.min(Math.max(0, seen - PLAIN_SIGHTINGS), 64);
  const until = now + Math.min(bounds.maxBackoff, bounds.backoff * 2 ** doublings);
  const entry = { fingerprint, seen, until, toldAt: known?.toldAt ?? null };
  const due =
    !known || known.toldAt === null || now >= known.until || now - known.toldAt >= bounds.maxBackoff;
  return { register: { present: entry, past }, entry, due };
}

/** Notes that a wake or a baseline carried the present state. */
export function markTold(register: Register, fingerprint: string, now: number): Register {
  const present = register.present ?? { fingerprint, seen: 0, until: now };
  return { ...register, present: { ...present, toldAt: now } };
}

export function shiftRegister({ present, past }: Register, by: number): Register {
  const shift = (entry: Entry) => ({
    ...entry,
    until: entry.until + by,
    toldAt: entry.toldAt === null ? null : entry.toldAt + by,
  });
  return {
    present: present && shift(present),
    past: past.map((entry) => ({ ...shift(entry), polledAt: entry.polledAt + by })),
  };
}
