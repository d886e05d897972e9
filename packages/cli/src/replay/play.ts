import { setImmediate } from "node:timers/promises";
import { failedReading, type Reading, toReading } from "@watch/core";
import { formatTime, HOUR, own } from "@watch/core/internal";
import { type Gate, type GateEvent, observe } from "@watch/probe";
import { type Lateness, TurnTimer } from "./lateness.ts";
import { countPolls, pollEvery, type Span } from "./polls.ts";
import type { Row } from "./row.ts";
import type { Verdict } from "./verdict.ts";

const POLLS_A_TURN = 4096;

export type ReplayLine = GateEvent & { watch: string; id?: string; attempt?: number };
export type Emit = (line: ReplayLine) => void | Promise<void>;

export interface ReplaySummary {
  event: "summary";
  polls: number;
  wakes: number;
  watches: number;
  rows: number;
  /** Polls whose value differed from the value before: the wakes that there would be with no gate. */
  changes: number;
  repeats: number;
  held: number;
  failedPolls: number;
  /** How long the told state was wrong, over all watches, to two decimals. */
  wrongHours: number;
  /** The longest that one watch's told state was wrong without a break, to two decimals. */
  longestWrongHours: number;
  outages: Lateness;
  recoveries: Lateness;
  /** The times of the earliest and the latest row. */
  from: string;
  to: string;
}

interface Watch extends Span {
  gate: Gate;
  wakes: number;
  latest?: { row: Row; reading: Reading; healthy: boolean };
  /** The verdicts on the gate's state, and on the state that it last told. */
  healthy?: boolean;
  toldHealthy?: boolean;
  /** The last poll that was not shown to the gate, because it could change nothing. */
  skippedAt?: number;
  /** The fingerprint of the last value polled. */
  value?: string;
  wrongSince?: number;
}

export interface Trace extends Span {
  rows: number;
  spans: Map<string, Span>;
  /** The rows in time order, afresh for each call. */
  sorted(): Iterable<Row>;
  every: number | undefined;
  verdict: Verdict;
}

/** Takes sorted rows through their watches' gates, emitting the journal and keeping the tally. */
export async function play(
  { spans, rows, first, last, sorted, every, verdict }: Trace,
  fresh: Gate,
  emit: Emit,
  onProgress?: (fraction: number) => void,
): Promise<ReplaySummary> {
  const watches = new Map<string, Watch>();
  for (const [name, span] of spans) watches.set(name, { ...span, gate: fresh, wakes: 0 });
  const turns = new TurnTimer();
  const goesOn = (name: string, at: number) => {
    const watch = watches.get(name);
    return watch !== undefined && at <= watch.last && !watch.gate.ended;
  };
  const expected = every === undefined ? rows : countPolls(watches.values(), every);
  const read = createReader();
  const tally = { polls: 0, wakes: 0, changes: 0, repeats: 0, held: 0, failedPolls: 0 };
  let wrong = 0;
  let longestWrong = 0;
  let done = 0;

  for (const row of every === undefined ? sorted() : pollEvery(sorted(), every, goesOn)) {
    if (++done % POLLS_A_TURN === 0) {
      onProgress?.(done / expected);
      await setImmediate();
    }
    const watch = watches.get(row.watch);
    if (!watch || watch.gate.ended) continue;
    const before = watch.latest;
    const same = before?.row.text === row.text && before.row.kind === row.kind;
    if (same && isAtRest(watch, row)) {
      watch.skippedAt = row.at;
      turns.poll(row.watch, row.at, before.healthy, before.healthy);
      tally.polls++;
      continue;
    }
    if (before && watch.skippedAt !== undefined) {
      watch.gate = observe(watch.gate, { [row.watch]: before.reading }, watch.skippedAt).gate;
      watch.skippedAt = undefined;
    }
    watch.latest = same
      ? before
      : {
          row,
          reading: await read(row),
          healthy: (row.kind === "text" || row.kind === "json") && verdict(row),
        };
    const { reading, healthy } = watch.latest;
    if (watch.wrongSince !== undefined) {
      wrong += row.at - (watch.gate.polledAt ?? row.at);
      longestWrong = Math.max(longestWrong, row.at - watch.wrongSince);
    }

    const { gate, journal } = observe(watch.gate, { [row.watch]: reading }, row.at);
    watch.gate = gate;
    watch.wrongSince = toldIsWrong(gate, row.watch, reading) ? (watch.wrongSince ?? row.at) : undefined;
    const track = own(gate.tracks, row.watch);
    if (track?.state) {
      if (track.state.kind !== "value") watch.healthy = false;
      else if (reading.measured && reading.fingerprint === track.state.fingerprint) watch.healthy = healthy;
      if (track.told === track.state.fingerprint) watch.toldHealthy = watch.healthy;
      turns.poll(row.watch, row.at, reading.measured ? healthy : watch.healthy === true, watch.toldHealthy);
    }
    tally.polls++;
    if (reading.measured) {
      if (watch.value !== undefined && watch.value !== reading.fingerprint) tally.changes++;
      watch.value = reading.fingerprint;
    } else tally.failedPolls++;

    for (const event of journal) {
      if (event.wake) tally.wakes++;
      else if (event.event === "repeat") tally.repeats++;
      else if (event.event === "held") tally.held++;
      const line = { ...event, watch: row.watch };
      const sent = emit(event.wake ? { ...line, id: `${row.watch}-${++watch.wakes}`, attempt: 1 } : line);
      if (sent) await sent;
    }
  }

  onProgress?.(1);
  const hours = (ms: number) => Math.round((ms / HOUR) * 100) / 100;
  return {
    event: "summary",
    ...tally,
    watches: watches.size,
    rows,
    wrongHours: hours(wrong),
    longestWrongHours: hours(longestWrong),
    ...turns.finish(),
    from: formatTime(first),
    to: formatTime(last),
  };
}

/**
 * Whether one more poll of the same state would only move the gate's clock. Most polls of a history are such,
 * and the gate needs only the last of a run of them, so long as that comes before it would forget.
 */
function isAtRest({ gate, value, wrongSince }: Watch, { watch, at }: Row): boolean {
  const track = own(gate.tracks, watch);
  if (!track || wrongSince !== undefined || gate.bounds.dryStop !== null) return false;
  const isCalm =
    track.told === value && track.lag === 0 && track.failing === null && track.candidate === null;
  return isCalm && at - track.at < gate.bounds.forgetAfter;
}

/** A value counts from its first poll, so the wait for `confirm` is part of the cost. */
function toldIsWrong(gate: Gate, check: string, reading: Reading): boolean {
  const track = own(gate.tracks, check);
  const actual = reading.measured ? reading : track?.state;
  return Boolean(actual && actual.fingerprint !== track?.told);
}

const MAX_KEPT = 1000;
const MAX_KEPT_LENGTH = 1024;

/**
 * Makes a row's reading. A short state that it has met lately comes back at once, with no promise,
 * which is safe because the gate takes a poll's time as an argument and not from the reading.
 */
function createReader(): (row: Row) => Reading | Promise<Reading> {
  const kept = { text: new Map<string, Reading>(), json: new Map<string, Reading>() };

  async function read(kind: keyof typeof kept, text: string): Promise<Reading> {
    const reading = await toReading(kind === "json" ? JSON.parse(text) : text);
    if (kept[kind].size >= MAX_KEPT) kept[kind].clear();
    if (text.length <= MAX_KEPT_LENGTH) kept[kind].set(text, reading);
    return reading;
  }

  return ({ kind, text }) => {
    if (kind === "error") return failedReading(text);
    const form = kind === "json" ? kind : "text";
    return kept[form].get(text) ?? read(form, text);
  };
}
