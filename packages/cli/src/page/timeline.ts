import { clip, DAY, jsonOrNothing, MINUTE } from "@watch/core/internal";
import type { Status, Store } from "@watch/runtime";
import { JOURNAL } from "@watch/runtime/internal";
import * as z from "zod/mini";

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
  lanes: { check: string; stretches: Stretch[] }[];
  /** Oldest first. */
  moments: Moment[];
  gaps: Span[];
}

const time = z.pipe(z.pipe(z.string(), z.transform(Date.parse)), z.number());
const state = z.pipe(
  z.nullable(z.string()),
  z.transform((text) => text && clip(text.trim(), 120)),
);
const change = z.object({ check: z.string(), item: z.optional(z.string()), to: state });

const lineSchema = z.union([
  z.object({ event: z.enum(["baseline", "repeat", "held"]), at: time, check: z.string(), state }),
  z.object({ event: z.literal("gap"), at: time, from: time, to: time, missed: z.number() }),
  z.object({
    wake: z.literal(true),
    event: z.string(),
    at: time,
    id: z.string(),
    changes: z._default(z.array(change), []),
  }),
]);
type Line = z.infer<typeof lineSchema>;

export function stateInWords(state: string | null): string {
  return state === null ? "not measurable" : state || "(empty)";
}

/** The last day of a watch, or as much of it as the journal has. A torn line is skipped. */
export async function readTimeline(store: Store, watch: Status, now: number): Promise<Timeline | undefined> {
  const lines: Line[] = [];
  for await (const stored of store.read(watch.name, JOURNAL)) {
    const line = lineSchema.safeParse(jsonOrNothing(stored)).data;
    if (line && line.at <= now) lines.push(line);
  }
  return timelineOf(lines, watch, now);
}

function timelineOf(lines: readonly Line[], watch: Status, now: number): Timeline | undefined {
  if (!lines[0]) return undefined;
  const from = Math.min(Math.max(lines[0].at, now - DAY), now - MINUTE);
  const stopped = ["dead", "ended", "disarmed"].includes(watch.health);
  const end = stopped && watch.lastPoll ? Date.parse(watch.lastPoll) : now;
  const lanes = new Map<string, Stretch[]>();
  const moments: Moment[] = [];
  const gaps: Span[] = watch.health === "dead" ? [{ from: end, to: now }] : [];
  const wakes = new Set<string>();

  const enter = (check: string, state: string | null, at: number) => {
    const lane = lanes.get(check) ?? [];
    const last = lane.at(-1);
    if (last?.state === state) return;
    if (last) last.to = at;
    lane.push({ state, from: at, to: end });
    lanes.set(check, lane);
  };

  for (const line of lines) {
    const { at } = line;
    if ("wake" in line) {
      const moves = line.changes.map(({ check, item, to }) => ({
        to,
        check: item ? `${check} ${item}` : check,
      }));
      for (const { check, to } of moves) enter(check, to, at);
      const news = moves.map(({ check, to }) => `${check} is ${stateInWords(to)}`).join("; ");
      if (!wakes.has(line.id)) moments.push({ at, kind: "wake", words: news || line.event });
      wakes.add(line.id);
    } else if (line.event === "gap") {
      gaps.push(line);
      moments.push({ at, kind: "gap", words: `polling resumed, having missed ${line.missed}` });
    } else {
      enter(line.check, line.state, at);
      if (line.event !== "baseline")
        moments.push({ at, kind: line.event, words: `${line.check} is ${stateInWords(line.state)}` });
    }
  }
  // A log that is bounded may have dropped the last word on a check that never moves.
  for (const { check, state } of watch.checks)
    if (!lanes.has(check)) enter(check, state && clip(state.trim(), 120), end);

  const inView = <Part extends Span>(parts: readonly Part[]) =>
    parts.filter(({ to }) => to > from).map((part) => ({ ...part, from: Math.max(part.from, from) }));
  return {
    from,
    to: now,
    lanes: [...lanes]
      .map(([check, stretches]) => ({ check, stretches: inView(stretches) }))
      .filter(({ stretches }) => stretches.length > 0),
    moments: moments.filter(({ at }) => at >= from),
    gaps: inView(gaps),
  };
}
