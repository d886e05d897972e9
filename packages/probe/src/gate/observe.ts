import type { Instant, Reading } from "@watch/core";
import { count, formatTime, own } from "@watch/core/internal";
import { boundsOf } from "./bounds.ts";
import { type Budget, budgetFor, spend, spentUntil } from "./budget.ts";
import { type Change, describeMove } from "./delta.ts";
import { type Gate, mapTracks, rewindGate, tellChanges } from "./gate.ts";
import { hasTurned } from "./health.ts";
import { type Matters, weigh } from "./matters.ts";
import type { Move } from "./move.ts";
import { isConfirmingOutcome, withOutcomeRead, withOutcomesTold, withOutcomeUnread } from "./outcome.ts";
import { itemsOfFormerSets, pollsOf } from "./sets.ts";
import { interrupted, waitEndsAt } from "./spells.ts";
import { textOf } from "./state.ts";
import {
  advance,
  bringsNews,
  differs,
  isDue,
  mapSpells,
  type Step,
  type Track,
  upgrade,
  wantsWake,
} from "./track.ts";

/** Something that the gate saw and did not wake for. `state` is its text, or `null` for cannot-measure. */
export type QuietEvent = { wake: false; at: string; check: string } & (
  | { event: "baseline"; state: string | null }
  /** A known state, suppressed. Its next sighting is due from `until`. */
  | { event: "repeat"; state: string | null; seen: number; until: string }
  /** News that must wait, at least until `until`, for budget or for a pending wake. */
  | { event: "held"; state: string | null; until: string }
  /** One failed poll, which is otherwise skipped. */
  | { event: "poll-failed"; error: string }
);

/** A reason to run the handler. */
export type GateWake = { wake: true; at: string; changes: Change[] } & (
  | {
      /** `outcome` is the first reading after `expectOutcome`, changed or not. */
      event: "change" | "outcome";
      /** Present on the wake that spends the last of the budget. */
      quietUntil?: string;
    }
  /** The last wake: `done` when stop-when held, `ended` when dry-stop was reached. */
  | { event: "done" | "ended"; reason: string }
);

export type GateEvent = QuietEvent | GateWake;

export interface Observation {
  /** The next state. A wake's changes count as told in it, so save it once the wake is handled or stored. */
  gate: Gate;
  wake?: GateWake;
  /** The wake's changes in a form that can be stored, and joined with newer ones for a retry. */
  moves: Move[];
  /** Every sighting and wake. It is empty for an unchanged poll. */
  journal: GateEvent[];
}

export interface ObserveOptions {
  /** Whether the stop-when condition holds. If so, this poll is the last. */
  stop?: boolean;
  /** Set while an earlier wake is pending: news is held, and journaled as held until this time. */
  busyUntil?: Instant;
  /** Set if polls were missed before this one, so that the time between teaches the gate nothing. */
  afterGap?: boolean;
  /** Set for a poll that only a deadline called for. It does not count toward `dryStop`. */
  forDeadline?: boolean;
  /** By check, which changes are worth telling. Default: all. */
  matters?: Readonly<Record<string, Matters | undefined>> | undefined;
  /** Takes the secrets out of a text before the gate keeps it, and so before any wake shows it. */
  hide?: ((text: string) => string) | undefined;
}

interface Polled {
  check: string;
  step: Step;
  /** Whether this poll brought something to tell, or made what was suppressed due. */
  fresh: boolean;
}

/**
 * Takes one poll, and decides whether it is news. Pure: the same arguments give the same answer.
 *
 * @example
 * const { gate: next, wake } = observe(gate, { deploy: await toReading(state) }, Date.now());
 * if (wake) await askTheAgent(wake.changes);
 */
export function observe(
  previous: Gate,
  readings: Readonly<Record<string, Reading>>,
  at: Instant,
  options: ObserveOptions = {},
): Observation {
  if (previous.ended) return { gate: previous, moves: [], journal: [] };
  const now = +at;
  const rewound = rewindGate(
    previous.edition
      ? previous
      : { ...mapTracks(previous, (track) => ({ ...track, upgraded: true })), edition: 2 },
    now,
  );
  const before = options.afterGap ? mapTracks(rewound, (track) => mapSpells(track, interrupted)) : rewound;
  const { gate, polled } = advanceAll(before, readings, now, options);
  const { dryStop } = gate.bounds;

  if (options.stop) return end(gate, polled, now, "done", "stop-when held");
  if (dryStop !== null && gate.dry >= dryStop) {
    return end(gate, polled, now, "ended", `dry-stop: ${count(gate.dry, "unchanged poll")} in a row`);
  }

  const due = polled.some(({ step }) => step.kind !== "skipped" && wantsWake(step.track));
  if (!due) return { gate, moves: [], journal: quietEvents(polled, now, "suppressed") };

  const budgets = polled.flatMap(({ check, step }) =>
    step.kind !== "skipped" && wantsWake(step.track) ? budgetFor(gate, check, step.track) : [],
  );
  const freeAt = ({ wakes, size }: Budget) => spentUntil(wakes, size, now) ?? now;
  const budget = budgets.reduce((soonest, other) => (freeAt(other) < freeAt(soonest) ? other : soonest));
  const heldUntil = freeAt(budget) > now ? freeAt(budget) : options.busyUntil;
  if (heldUntil !== undefined) return { gate, moves: [], journal: quietEvents(polled, now, { heldUntil }) };

  const { gate: spent, quietUntil } = spend(gate, budget, now);
  const outcome = polled.some(({ step }) => step.track.outcome?.read);
  return wake(outcome ? withOutcomesTold(spent) : spent, polled, now, {
    event: outcome ? "outcome" : "change",
    ...(quietUntil !== undefined && { quietUntil: formatTime(quietUntil) }),
  });
}

function advanceAll(
  gate: Gate,
  readings: Readonly<Record<string, Reading>>,
  now: number,
  { forDeadline, hide, matters = {} }: ObserveOptions,
) {
  const tracks = { ...gate.tracks };
  for (const gone of itemsOfFormerSets(tracks, readings)) delete tracks[gone];
  const polled: Polled[] = [];
  let repeats = false;
  let confirming = false;
  for (const [name, given] of Object.entries(readings)) {
    const bounds = boundsOf(gate.bounds, name);
    const { polls, forgotten = [] } = pollsOf(gate.tracks, name, given, now, bounds);
    for (const gone of forgotten) delete tracks[gone];
    for (const { name: check, before: stored, reading } of polls) {
      const before = stored.upgraded && reading.measured ? upgrade(stored, reading, hide) : stored;
      if (isRepeat(before, reading)) {
        tracks[check] = before;
        polled.push({ check, step: { kind: "steady", track: before, dry: true }, fresh: false });
        repeats = true;
        continue;
      }
      const step = weigh(advance(before, reading, now, bounds, hide), before, own(matters, name), hide);
      if (step.kind !== "skipped") step.track = withOutcomeRead(step.track, now);
      confirming ||= step.kind !== "skipped" && isConfirmingOutcome(before, step.track);
      tracks[check] = step.track;
      polled.push({
        check,
        step,
        fresh: step.kind === "sighting" || bringsNews(reading) || (isDue(step.track) && !isDue(before)),
      });
    }
  }
  for (const { check, step } of confirming ? polled : []) {
    step.track = withOutcomeUnread(step.track);
    tracks[check] = step.track;
  }
  const dry = dryStreak(gate.dry, polled, repeats || forDeadline ? 0 : 1);
  return { gate: { ...gate, tracks, dry, polledAt: now }, polled };
}

/** A reused reply is no new poll, unless it is new to this track: its probe may be shared. */
function isRepeat({ state, candidate, failing }: Track, reading: Reading): boolean {
  if (!reading.measured || !reading.reused || failing !== null) return false;
  return reading.fingerprint === (candidate ?? state)?.fingerprint;
}

/** A poll that could not measure everything neither adds to the streak nor breaks it. */
function dryStreak(streak: number, polled: readonly Polled[], weight: number): number {
  let counts = polled.length > 0;
  for (const { step } of polled) {
    if (step.kind === "baseline" || step.kind === "sighting") return 0;
    if (step.track.failing !== null) counts = false;
    else if (step.kind === "steady" && !step.dry) return 0;
  }
  return counts ? streak + weight : streak;
}

function end(
  gate: Gate,
  polled: Polled[],
  now: number,
  event: "done" | "ended",
  reason: string,
): Observation {
  return wake({ ...gate, ended: true }, polled, now, { event, reason });
}

type Occasion =
  { event: "change" | "outcome"; quietUntil?: string } | { event: "done" | "ended"; reason: string };

function wake(before: Gate, polled: Polled[], now: number, occasion: Occasion): Observation {
  const { gate, moves } = tellChanges(before, now);
  const wake: GateWake = { ...occasion, wake: true, at: formatTime(now), changes: moves.map(describeMove) };
  return { gate, wake, moves, journal: [...quietEvents(polled, now, "told"), wake] };
}

/** The journal lines for what a poll saw, other than what its wake carries. */
function quietEvents(
  polled: readonly Polled[],
  now: number,
  news: "told" | "suppressed" | { heldUntil: Instant },
): QuietEvent[] {
  const events: QuietEvent[] = [];
  for (const { check, step, fresh } of polled) {
    if ((step.kind === "steady" && !fresh) || (step.kind === "baseline" && step.track.inSet)) continue;
    const line = { wake: false, at: formatTime(now), check } as const;
    const state = textOf(step.track.state);
    if (step.kind === "skipped") {
      events.push({ event: "poll-failed", ...line, error: step.error });
    } else if (step.kind === "baseline") {
      events.push({ event: "baseline", ...line, state });
    } else if (typeof news === "object" && wantsWake(step.track)) {
      events.push({ event: "held", ...line, state, until: formatTime(news.heldUntil) });
    } else if (step.kind === "sighting" && !(news === "told" && differs(step.track))) {
      events.push({
        event: "repeat",
        ...line,
        state,
        seen: step.entry.seen,
        until: formatTime(turnWaitEndsAt(step.track) ?? step.entry.until),
      });
    }
  }
  return events;
}

function turnWaitEndsAt({ health }: Track): number | undefined {
  return health && hasTurned(health) ? waitEndsAt(health.spells) : undefined;
}
