import { parse } from "node:path";
import { formatDuration, WatchError } from "@watch/core";
import { count, formatTime, MINUTE, quote, SECOND, toResult } from "@watch/core/internal";
import { type Bounds, createGate } from "@watch/probe";
import type { JournalLine } from "@watch/runtime";
import type { Result } from "neverthrow";
import { faultAt, type TextStream, withTextStream } from "../input/text-stream.ts";
import { type Emit, play, type ReplaySummary, type Trace } from "./play.ts";
import { countPolls, type Span } from "./polls.ts";
import type { Row } from "./row.ts";
import type { Setting } from "./settings.ts";
import { RowSorter } from "./sorter.ts";
import { eachTraceRow, type Fields, isJournal } from "./trace.ts";
import { celVerdict, looksHealthy } from "./verdict.ts";

export type { ReplayLine, ReplaySummary } from "./play.ts";

const MAX_POLLS = 1e9;
const MAX_WATCHES = 100_000;

/** The part of the progress that reading the file stands for. */
const READING_SHARE = 0.4;

/** A file, `-` for standard input, or a journal that has been read from a store. */
export type Source = string | { name: string; journal: readonly JournalLine[] };

export interface TraceOptions extends Fields {
  /** Polls each watch at this interval in milliseconds. Without it, every row of a trace is a poll. */
  every?: number;
  /** A CEL expression that says which states are healthy. */
  healthy?: string;
  onProgress?: (fraction: number) => void;
  onWarning?: (message: string) => void;
}

export interface ReplayOptions extends TraceOptions {
  bounds: Bounds;
}

export type Compared = ReplaySummary & { setting: string };

/**
 * Runs a history through one gate for each watch, and emits the journal in time order. The whole
 * trace is checked before the first line. Memory does not grow with a trace's length.
 */
export function replay(
  source: Source,
  options: ReplayOptions,
  emit: Emit,
): Promise<Result<ReplaySummary, WatchError>> {
  return toResult(async () => {
    const gate = createGate(options.bounds);
    return withTrace(source, options, (trace, onProgress) => play(trace, gate, emit, onProgress));
  });
}

/** Reads a history once, and replays it under each setting. */
export function compare(
  source: Source,
  options: TraceOptions,
  settings: readonly Setting[],
): Promise<Result<Compared[], WatchError>> {
  return toResult(async () => {
    const runs = settings.map(({ name, bounds }) => ({ setting: name, gate: createGate(bounds) }));
    return withTrace(source, options, async (trace, onProgress) => {
      const compared: Compared[] = [];
      for (const { setting, gate } of runs) {
        const played = (fraction: number) => onProgress((compared.length + fraction) / runs.length);
        compared.push({ setting, ...(await play(trace, gate, () => {}, played)) });
      }
      return compared;
    });
  });
}

async function withTrace<Value>(
  source: Source,
  options: TraceOptions,
  use: (trace: Trace, onProgress: (fraction: number) => void) => Promise<Value>,
): Promise<Value> {
  const { every, healthy, onProgress, onWarning = () => {} } = options;
  if (every !== undefined && !(Number.isInteger(every) && every >= 1)) {
    throw new WatchError("bad-duration", "--every must be longer than zero. Write it like 90s or 2m.");
  }
  const given = healthy === undefined ? undefined : celVerdict(healthy);
  const sorter = new RowSorter();
  const trace: Trace = {
    rows: 0,
    spans: new Map(),
    first: Infinity,
    last: -Infinity,
    sorted: () => sorter.sorted(),
    every,
    verdict: given ?? looksHealthy,
  };
  const { spans } = trace;

  function add(row: Row) {
    const span = spans.get(row.watch);
    if (span) stretch(span, row.at);
    else spans.set(row.watch, { first: row.at, last: row.at });
    stretch(trace, row.at);
    trace.rows++;
    sorter.add(row);
  }

  async function loadJournal(name: string, lines: readonly JournalLine[]) {
    const { rows, end, verdict } = (await import("./journal.ts")).historyOf(lines);
    if (rows.length === 0) {
      throw new WatchError("empty-trace", `${name} has journaled no state yet. Let the watch poll first.`);
    }
    let shortest = MINUTE;
    for (const row of rows) {
      shortest = Math.min(shortest, row.at - (spans.get(row.watch)?.last ?? -Infinity));
      add(row);
    }
    // A journal leaves out unchanged polls, so they are put back, close enough together to meet every state.
    trace.every = every ?? Math.max(SECOND, shortest);
    trace.verdict = given ?? verdict;
    trace.last = end;
    for (const span of spans.values()) span.last = end + trace.every - 1;
    checkPolls(name, trace);
  }

  async function load(text: TextStream, watch: string) {
    if (isJournal(text, options)) {
      const { readJournalFile } = await import("./journal.ts");
      return loadJournal(text.name, await readJournalFile(text, onWarning));
    }
    await eachTraceRow(text, options, watch, (row, line) => {
      add(row);
      if (spans.size <= MAX_WATCHES) return;
      const fault = `${quote(row.watch)} is past the limit of ${count(MAX_WATCHES, "watch", "watches")}.`;
      throw faultAt(text.name, line, `${fault} Give --by a column with fewer values.`, "too-many-watches");
    });
    if (trace.rows === 0) {
      const fix =
        'Give CSV with a header, or JSON Lines such as {"at": "2026-08-09T18:12:00Z", "state": "up"}.';
      throw new WatchError("empty-trace", `${text.name} has no rows. ${fix}`);
    }
    checkPolls(text.name, trace);
  }

  try {
    if (typeof source === "string") {
      await withTextStream(
        source,
        (text) => load(text, source === "-" ? "stdin" : parse(source).name),
        (fraction) => onProgress?.(fraction * READING_SHARE),
      );
    } else await loadJournal(source.name, source.journal);
    return await use(trace, (fraction) => onProgress?.(READING_SHARE + (1 - READING_SHARE) * fraction));
  } finally {
    sorter.close();
  }
}

function checkPolls(name: string, trace: Trace): void {
  const { every, spans } = trace;
  if (every !== undefined && countPolls(spans.values(), every) > MAX_POLLS) {
    const span = `from ${formatTime(trace.first)} to ${formatTime(trace.last)}`;
    const fault = `--every ${formatDuration(every)} ${span} is over the limit of ${count(MAX_POLLS, "poll")}.`;
    throw new WatchError("too-many-polls", `${name}: ${fault} Use a longer interval, or check those times.`);
  }
}

function stretch(span: Span, at: number): void {
  span.first = Math.min(span.first, at);
  span.last = Math.max(span.last, at);
}
