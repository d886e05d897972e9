import type { Measured, Reading } from "@watch/core";
import { type Hide, hider, jsonSchema } from "@watch/core/internal";
import * as z from "zod/mini";
import { backlogSchema, emptyBacklog, hasNews, joinBacklogs } from "./backlog.ts";
import type { StoredBounds } from "./bounds.ts";
import { advanceHealth, hasTurned, healthSchema } from "./health.ts";
import { type Entry, emptyRegister, markTold, registerSchema, shiftRegister, sight } from "./register.ts";
import { firstSpell, nextSpell, type Spells, shiftSpells, spellsSchema, waitEndsAt } from "./spells.ts";
import {
  cannotMeasure,
  inSetSchema,
  LISTED,
  type State,
  stateSchema,
  type ValueState,
  valueState,
  valueStateSchema,
  withoutSecrets,
} from "./state.ts";

/** Everything that the gate remembers about one check. */
export const trackSchema = z.object({
  state: z.nullable(stateSchema),
  /** The time of the last poll, not counting a single failure between good ones. */
  at: z.number(),
  /** The fingerprint of the told state. */
  told: z.nullable(z.string()),
  /** The last value told, where that is not `state` itself, so that a large one is stored once. Read it with `lastToldValue`. */
  toldValue: z.nullable(valueStateSchema),
  register: registerSchema,
  /** Rises while the told state is wrong and falls while it is right, in milliseconds. It is compared with `settle`. */
  lag: z.number(),
  /** Whether `state` is news that is waiting for its wake. */
  due: z.boolean(),
  /** The cause, while polls are failing. */
  failing: z.nullable(z.string()),
  /** A state that has not held for `confirm` yet, and the last poll that gave `state` instead. */
  candidate: z.nullable(z.object({ fingerprint: z.string(), since: z.number(), leftAt: z.number() })),
  /** Set after an intervention at `from`, until a wake has told what a later poll `read`. */
  outcome: z.optional(z.object({ from: z.number(), read: z.boolean() })),
  /** Set until the first reading after an upgrade from the first release, which read some states differently. */
  upgraded: z.optional(z.boolean()),
  /** Set while `state` is not the told one, and the check's rule says that this does not matter. */
  minor: z.optional(z.boolean()),
  /** Why the check's rule could not judge `state`, which therefore matters. */
  ruleError: z.optional(z.string()),
  /** Kept where the check has a `wakeCost`. */
  spells: z.optional(spellsSchema),
  /** Kept where the check says what is healthy. */
  health: z.optional(healthSchema),
  /** Set when this is the track of one item in a set. */
  inSet: z.optional(inSetSchema),
  /** Set on a set's listing: the most items that it has listed, and a short tag of each that left and was dropped, oldest first. */
  listing: z.optional(z.object({ most: z.int(), dropped: z.array(z.string()) })),
  /** What a probe that is not a stream has asked to be remembered. */
  cursor: z.optional(jsonSchema),
  stream: z.optional(
    z.object({ cursor: jsonSchema, backlog: backlogSchema, behindBytes: z.optional(z.number()) }),
  ),
});
export type Track = z.infer<typeof trackSchema>;

export function newTrack(now: number): Track {
  return {
    state: null,
    at: now,
    told: null,
    toldValue: null,
    register: emptyRegister,
    lag: 0,
    due: false,
    failing: null,
    candidate: null,
  };
}

/** What one poll was, for one check. */
export type Step =
  | { kind: "skipped"; track: Track; error: string }
  | { kind: "baseline"; track: Track }
  | { kind: "sighting"; track: Track; entry: Entry }
  /**
   * The state did not change. `dry` means that this poll and the one before both measured it, so it counts
   * toward dry-stop.
   */
  | { kind: "steady"; track: Track; dry: boolean };

/** Whether the state is not the told one, in a way that matters. */
export function differs(track: Track): boolean {
  return track.state !== null && track.state.fingerprint !== track.told && !track.minor;
}

/** The last value told, which the next change is compared with. It is kept while the check cannot be measured. */
export function lastToldValue({ state, told, toldValue }: Track): ValueState | null {
  return state?.kind === "value" && state.fingerprint === told ? state : toldValue;
}

/** Whether a stream's poll gave items, or a note about them. */
export function bringsNews(reading: Reading): boolean {
  const batch = reading.measured ? reading.stream : undefined;
  return batch !== undefined && (batch.items.length > 0 || batch.note !== undefined);
}

/** Restates a track in today's terms, so that a state which has not changed is no news. */
export function upgrade({ upgraded, ...track }: Track, reading: Measured, hide: Hide | undefined): Track {
  const { state, told, toldValue } = track;
  const { formerly, fingerprint } = reading;
  const same =
    (formerly !== undefined && state?.fingerprint.endsWith(formerly)) || wasOverHidden(state, reading);
  return {
    ...track,
    state: withoutSecrets(same ? valueState(reading) : state, hide),
    told: same && told === state?.fingerprint ? fingerprint : told,
    toldValue: withoutSecrets(toldValue, hide),
  };
}

/** The first release took parameters such as `keyword` for secrets, and hid their values in the body. */
function wasOverHidden(state: State | null, { source, text, status }: Measured): boolean {
  if (state?.kind !== "value" || state.status !== status || !state.text.includes("***")) return false;
  const parameters = [...new URLSearchParams(source.split("?")[1])];
  const values = parameters.flatMap(([name, value]) =>
    /key|sig|pass|pwd|auth|token|secret|session/i.test(name) ? value : [],
  );
  return hider(values)?.(text) === state.text;
}

/** Takes one poll into a check's track. */
export function advance(before: Track, given: Reading, now: number, bounds: StoredBounds, hide?: Hide): Step {
  const reading = given.measured || !hide ? given : { ...given, error: hide(given.error) };
  if (!reading.measured && before.failing === null) {
    const { error, cursor } = reading;
    return {
      kind: "skipped",
      track: { ...before, failing: error, ...(cursor !== undefined && { cursor }) },
      error,
    };
  }

  const polled = reading.measured ? valueState(reading) : cannotMeasure(reading.error);
  const elapsed = now - before.at;
  const { minor, ruleError, ...unweighed } = before;
  const track: Track = {
    ...unweighed,
    at: now,
    failing: reading.measured ? null : reading.error,
    lag: before.told === null ? 0 : Math.max(0, before.lag + (differs(before) ? elapsed : -elapsed)),
    candidate: null,
  };
  if (reading.cursor !== undefined) track.cursor = reading.cursor;
  const batch = reading.measured ? reading.stream : undefined;
  if (batch) {
    const arrived = {
      items: batch.items.map((item) => hide?.(item) ?? item),
      dropped: batch.dropped ?? 0,
      note: batch.note,
    };
    track.stream = {
      cursor: batch.cursor,
      backlog: joinBacklogs(before.stream?.backlog ?? emptyBacklog, arrived),
      ...(batch.behindBytes && { behindBytes: batch.behindBytes }),
    };
  }
  // A check may be edited into another kind. What the old kind kept is dropped, once its items have been told.
  if (batch && track.cursor !== undefined) delete track.cursor;
  if (track.listing && reading.measured && reading.fingerprint !== LISTED) delete track.listing;
  if (reading.measured && !batch && track.stream && !hasNews(track.stream.backlog)) delete track.stream;

  if (reading.healthy !== undefined)
    track.health = advanceHealth(before.health, reading.healthy, elapsed, now, bounds);
  else if (track.health) delete track.health;
  const { wakeCost, settle } = bounds;
  if (wakeCost !== undefined) track.spells ??= firstSpell((before.state ?? polled).fingerprint, now);
  else if (track.spells) delete track.spells;

  const leftAt = before.candidate?.leftAt ?? before.at;
  if (polled.kind === "value" && before.told === null && reading.healthy !== false) {
    if (track.spells) track.spells = firstSpell(polled.fingerprint, now);
    const { register } = sight(before.register, polled.fingerprint, leftAt, now, bounds);
    return {
      kind: "baseline",
      track: withStateTold({ ...track, register }, withoutSecrets(polled, hide), now),
    };
  }

  if (polled.fingerprint === before.state?.fingerprint) {
    const dry = reading.measured && before.candidate === null && !bringsNews(reading);
    if (now - leftAt >= bounds.forgetAfter) track.register = emptyRegister;
    if (polled.kind !== "value") track.state = polled;
    return { kind: "steady", track: settled(track, bounds), dry };
  }

  const since = polled.fingerprint === before.candidate?.fingerprint ? before.candidate.since : now;
  // A turn of health that is confirmed brings its state with it, even one that never holds still.
  const turning = track.health !== undefined && track.health.healthy !== (before.health?.healthy ?? true);
  if (!batch && !turning && now - since < bounds.confirm) {
    const candidate = { fingerprint: polled.fingerprint, since, leftAt };
    // Never dry, or a dry-stop shorter than `confirm` would end the watch on a change that nobody heard of.
    return { kind: "steady", track: settled({ ...track, candidate }, bounds), dry: false };
  }

  const { register, entry, due } = sight(before.register, polled.fingerprint, leftAt, now, bounds);
  const isTold = polled.fingerprint === track.told;
  const toldValue = isTold && polled.kind === "value" ? null : lastToldValue(before);
  const sighted = { ...track, state: withoutSecrets(polled, hide), toldValue, register, due: due && !isTold };
  if (wakeCost === undefined) return { kind: "sighting", track: settled(sighted, bounds), entry };
  const spells = nextSpell(before.state ? track.spells : undefined, polled.fingerprint, since, {
    wakeCost,
    settle,
  });
  const waiting = { ...entry, until: waitEndsAt(spells) ?? now };
  return { kind: "sighting", track: settled({ ...sighted, spells, due: false }, bounds), entry: waiting };
}

/** A suppressed state becomes news once its wait is over, or the told state has been wrong for `settle`. */
function settled(track: Track, { settle }: StoredBounds): Track {
  if (!differs(track)) return track;
  const overdue = settle !== null && track.lag >= settle;
  const { spells, health } = track;
  const due =
    track.due ||
    overdue ||
    (spells !== undefined && track.at >= (waitEndsAt(spells) ?? Number.POSITIVE_INFINITY));
  if (overdue && health && hasTurned(health)) return { ...track, due, health: { ...health, due: true } };
  return due === track.due ? track : { ...track, due };
}

/** While its health has turned, that alone decides when a check's state is told. */
export function isDue({ due, health }: Track): boolean {
  return health && hasTurned(health) ? health.due : due;
}

export function wantsWake(track: Track): boolean {
  return isDue(track) || track.outcome?.read === true || hasNews(track.stream?.backlog);
}

export function withStateTold({ minor, ruleError, ...track }: Track, state: State, now: number): Track {
  return {
    ...track,
    state,
    told: state.fingerprint,
    toldValue: state.kind === "value" ? null : lastToldValue(track),
    register: markTold(track.register, state.fingerprint, now),
    lag: 0,
    due: false,
    ...(track.health && { health: { ...track.health, told: track.health.healthy, lag: 0, due: false } }),
  };
}

/** Changes the spells of a track's state and of its health. */
export function mapSpells(track: Track, change: (spells: Spells) => Spells): Track {
  const { spells, health } = track;
  return {
    ...track,
    ...(spells && { spells: change(spells) }),
    ...(health && { health: { ...health, spells: change(health.spells) } }),
  };
}

export function shiftTrack(track: Track, by: number): Track {
  const { at, register, candidate, outcome } = track;
  return {
    ...mapSpells(track, (spells) => shiftSpells(spells, by)),
    at: at + by,
    register: shiftRegister(register, by),
    ...(outcome && { outcome: { ...outcome, from: outcome.from + by } }),
    candidate: candidate && { ...candidate, since: candidate.since + by, leftAt: candidate.leftAt + by },
  };
}
