import { clip, DAY, MINUTE } from "@watch/core/internal";
import { type Change, changeText } from "@watch/probe";
import type { JournalLine, Status } from "@watch/runtime";

export interface Span {
  from: number;
  to: number;
}

/** A time for which a check was in one state. `null` is cannot-measure. */
export type Stretch = Span & { state: string | null; healthy: boolean | undefined };

export interface Moment {
  at: number;
  kind: "wake" | "repeat" | "held" | "gap";
  words: string;
}

export interface Timeline extends Span {
  rows: { check: string; stretches: Stretch[] }[];
  /** Oldest first. */
  moments: Moment[];
  gaps: Span[];
}

/** An intervention's outcome, which came about `times` in a row, last `at`. */
export interface Action {
  at: string;
  what: string;
  outcome: Extract<JournalLine, { event: "intervention" }>["outcome"];
  reason: string | undefined;
  times: number;
}

/** What the page needs of a journal. It holds until the journal grows, so it can be cached. */
export interface History extends Omit<Timeline, "to"> {
  lastChange: { at: string; words: string } | undefined;
  /** Oldest first. */
  actions: Action[];
}

const MAX_CHANGES = 3;

const brief = (state: string | null) => state && clip(state.trim(), 120);
const nameOf = ({ check, item }: Change) => (item === undefined ? check : `${check}[${item}]`);

export function stateInWords(state: string | null): string {
  return state === null ? "not measurable" : state || "(empty)";
}

/** With no text to show, as where only a status or an exit code moved, the note is the news. */
const changeInWords = (change: Change) => changeText(change, 160).replace(/^\(empty\) \[(.*)\]$/, "$1");

function changesInWords(changes: readonly Change[]): string {
  const shown = changes.slice(0, MAX_CHANGES).map((one) => `${clip(nameOf(one), 80)}: ${changeInWords(one)}`);
  return [...shown, ...(changes.length > MAX_CHANGES ? [`${changes.length - MAX_CHANGES} more`] : [])].join(
    "; ",
  );
}

/** Gives `undefined` for an empty journal. A stretch that has not ended runs to infinity. */
export function historyOf(all: readonly JournalLine[], now: number): History | undefined {
  const lines = all.filter(({ at }) => Date.parse(at) <= now);
  if (!lines[0]) return undefined;
  const rows = new Map<string, Stretch[]>();
  const moments: Moment[] = [];
  const gaps: Span[] = [];
  const wakes = new Set<string>();
  let lastChange: History["lastChange"];

  const enter = (check: string, state: string | null, at: number, healthy?: boolean) => {
    const row = rows.get(check) ?? [];
    const last = row.at(-1);
    if (last?.state === state && (healthy === undefined || healthy === last.healthy)) return;
    // With the same text on both sides, it is the health that turned.
    if (last?.state === state) last.healthy ??= !healthy;
    if (last) last.to = at;
    row.push({ state, healthy, from: at, to: Number.POSITIVE_INFINITY });
    rows.set(check, row);
  };

  for (const line of lines) {
    const at = Date.parse(line.at);
    if (line.wake) {
      for (const change of line.changes) enter(nameOf(change), brief(change.to), at, change.healthy);
      const words = changesInWords(line.changes);
      const isRetry = wakes.has(line.id);
      if (words && !(isRetry && words === lastChange?.words)) lastChange = { at: line.at, words };
      if (!isRetry) moments.push({ at, kind: "wake", words: words || line.reason || line.event });
      wakes.add(line.id);
    } else if (line.event === "gap") {
      gaps.push({ from: Date.parse(line.from), to: Date.parse(line.to) });
      moments.push({ at, kind: "gap", words: `polling resumed, having missed ${line.missed}` });
    } else if (line.event === "baseline" || line.event === "repeat" || line.event === "held") {
      const state = brief(line.state);
      enter(line.check, state, at);
      if (line.event !== "baseline")
        moments.push({ at, kind: line.event, words: `${line.check} is ${stateInWords(state)}` });
    }
  }
  const drawn = { rows: [...rows].map(([check, stretches]) => ({ check, stretches })), moments, gaps };
  const from = Math.max(Date.parse(lines[0].at), now - DAY);
  return { ...since(from, drawn), lastChange, actions: actionsIn(lines) };
}

function actionsIn(lines: readonly JournalLine[]): Action[] {
  const actions: Action[] = [];
  for (const line of lines) {
    if (line.event !== "intervention" || line.outcome === "began") continue;
    const { at, action, subject, outcome, reason } = line;
    const what = subject === undefined ? action : `${action} ${subject}`;
    const last = actions.at(-1);
    if (last?.what === what && last.outcome === outcome && last.reason === reason)
      Object.assign(last, { at, times: last.times + 1 });
    else actions.push({ at, what, outcome, reason, times: 1 });
  }
  return actions;
}

function since(from: number, { rows, moments, gaps }: Omit<Timeline, keyof Span>): Omit<Timeline, "to"> {
  const inView = <Part extends Span>(parts: readonly Part[]) =>
    parts.filter(({ to }) => to > from).map((part) => ({ ...part, from: Math.max(part.from, from) }));
  return {
    from,
    rows: rows
      .map(({ check, stretches }) => ({ check, stretches: inView(stretches) }))
      .filter(({ stretches }) => stretches.length > 0),
    moments: moments.filter(({ at }) => at >= from),
    gaps: inView(gaps),
  };
}

/** The last day of a watch, or as much of it as the journal has. Unhealthy checks come first. */
export function timelineOf(history: History, watch: Status, now: number): Timeline {
  const from = Math.min(Math.max(history.from, now - DAY), now - MINUTE);
  const stopped = ["dead", "ended", "disarmed"].includes(watch.health);
  const end = stopped && watch.lastPoll ? Date.parse(watch.lastPoll) : now;
  const present = new Map(watch.checks.map((one) => [one.check, one]));
  const journalled = new Map(history.rows.map(({ check, stretches }) => [check, stretches]));
  // The journal drops its oldest lines, so it may no longer mention a check that never changes.
  for (const { check, state, healthy } of watch.checks)
    if (!journalled.has(check)) journalled.set(check, [{ state: brief(state), healthy, from: end, to: end }]);

  const rows = [...journalled].map(([check, stretches]) => {
    // Only a change is journalled with its health, so other stretches take it from one in the same state.
    const known = new Map(
      stretches.flatMap(({ state, healthy }) => (healthy === undefined ? [] : [[state, healthy]])),
    );
    const { state = null, healthy } = present.get(check) ?? {};
    if (healthy !== undefined) known.set(brief(state), healthy);
    return {
      check,
      stretches: stretches.map((one) => ({
        ...one,
        healthy: one.healthy ?? known.get(one.state),
        to: Math.min(one.to, end),
      })),
    };
  });
  const rank = ({ check }: { check: string }) => Number(present.get(check)?.healthy !== false);
  const gaps = watch.health === "dead" ? [...history.gaps, { from: end, to: now }] : history.gaps;
  return {
    ...since(from, { rows: rows.sort((a, b) => rank(a) - rank(b)), moments: history.moments, gaps }),
    to: now,
  };
}
