import { orThrow } from "@watch/core";
import { clip, DAY, MINUTE } from "@watch/core/internal";
import { changeText } from "@watch/probe";
import { type JournalLine, readJournal, type Status, type Store } from "@watch/runtime";

export interface Span {
  from: number;
  to: number;
}

/** A time for which a check was in one state. `null` is cannot-measure. */
export type Stretch = Span & { state: string | null };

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

const brief = (state: string | null) => state && clip(state.trim(), 120);

export function stateInWords(state: string | null): string {
  return state === null ? "not measurable" : state || "(empty)";
}

/** The last day of a watch, or as much of it as the journal has. */
export async function readTimeline(store: Store, watch: Status, now: number): Promise<Timeline | undefined> {
  const lines = orThrow(await readJournal(watch, { store }));
  return timelineOf(
    lines.filter(isDrawn).filter(({ at }) => Date.parse(at) <= now),
    watch,
    now,
  );
}

type Drawn = Extract<JournalLine, { wake: true } | { event: "baseline" | "repeat" | "held" | "gap" }>;

const isDrawn = (line: JournalLine): line is Drawn =>
  line.wake || ["baseline", "repeat", "held", "gap"].includes(line.event);

function timelineOf(lines: readonly Drawn[], watch: Status, now: number): Timeline | undefined {
  if (!lines[0]) return undefined;
  const from = Math.min(Math.max(Date.parse(lines[0].at), now - DAY), now - MINUTE);
  const stopped = ["dead", "ended", "disarmed"].includes(watch.health);
  const end = stopped && watch.lastPoll ? Date.parse(watch.lastPoll) : now;
  const rows = new Map<string, Stretch[]>();
  const moments: Moment[] = [];
  const gaps: Span[] = watch.health === "dead" ? [{ from: end, to: now }] : [];
  const wakes = new Set<string>();

  const enter = (check: string, state: string | null, at: number) => {
    const row = rows.get(check) ?? [];
    const last = row.at(-1);
    if (last?.state === state) return;
    if (last) last.to = at;
    row.push({ state, from: at, to: end });
    rows.set(check, row);
  };

  for (const line of lines) {
    const at = Date.parse(line.at);
    if (line.wake) {
      const moves = line.changes.map(({ check, item, to }) => ({
        to: brief(to),
        check: item ? `${check} ${item}` : check,
      }));
      for (const { check, to } of moves) enter(check, to, at);
      const news = line.changes
        .map((change, at) => `${moves[at]?.check}: ${changeText(change, 160)}`)
        .join("; ");
      if (!wakes.has(line.id)) moments.push({ at, kind: "wake", words: news || line.event });
      wakes.add(line.id);
    } else if (line.event === "gap") {
      gaps.push({ from: Date.parse(line.from), to: Date.parse(line.to) });
      moments.push({ at, kind: "gap", words: `polling resumed, having missed ${line.missed}` });
    } else {
      const state = brief(line.state);
      enter(line.check, state, at);
      if (line.event !== "baseline")
        moments.push({ at, kind: line.event, words: `${line.check} is ${stateInWords(state)}` });
    }
  }
  // The journal drops its oldest lines, so it may no longer mention a check that never changes.
  for (const { check, state } of watch.checks) if (!rows.has(check)) enter(check, brief(state), end);

  const inView = <Part extends Span>(parts: readonly Part[]) =>
    parts.filter(({ to }) => to > from).map((part) => ({ ...part, from: Math.max(part.from, from) }));
  return {
    from,
    to: now,
    rows: [...rows]
      .map(([check, stretches]) => ({ check, stretches: inView(stretches) }))
      .filter(({ stretches }) => stretches.length > 0),
    moments: moments.filter(({ at }) => at >= from),
    gaps: inView(gaps),
  };
}
