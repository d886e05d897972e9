import { parse } from "node:path";
import { formatDuration, WatchError } from "@watch/core";
import { count, formatTime, quote, toResult } from "@watch/core/internal";
import { type Bounds, createGate, type Gate } from "@watch/probe";
import type { Result } from "neverthrow";
import { faultAt, type TextStream, withTextStream } from "../input/text-stream.ts";
import { type Emit, play, type ReplaySummary, type Trace } from "./play.ts";
import { countPolls, type Span } from "./polls.ts";
import { RowSorter } from "./sorter.ts";
import { eachTraceRow, type Fields } from "./trace.ts";

export type { ReplayLine, ReplaySummary } from "./play.ts";

const MAX_POLLS = 1e9;
const MAX_WATCHES = 100_000;

/** The part of the progress that reading the file stands for. */
const READING_SHARE = 0.4;

export interface ReplayOptions extends Fields {
  bounds: Bounds;
  /** Polls each watch at this interval in milliseconds. Without it, every row is a poll. */
  every?: number;
  onProgress?: (fraction: number) => void;
}

/**
 * Runs a trace, or standard input for `-`, through one gate for each watch, and emits the journal in
 * time order. The whole trace is checked before the first line. Memory does not grow with its length.
 */
export function replay(
  file: string,
  options: ReplayOptions,
  emit: Emit,
): Promise<Result<ReplaySummary, WatchError>> {
  return toResult(async () => {
    const { every, onProgress } = options;
    const gate = createGate(options.bounds);
    if (every !== undefined && !(Number.isInteger(every) && every >= 1)) {
      throw new WatchError("bad-duration", "--every must be longer than zero. Write it like 90s or 2m.");
    }
    const sorter = new RowSorter();
    try {
      const watch = file === "-" ? "stdin" : parse(file).name;
      const trace = await withTextStream(
        file,
        (text) => load(text, options, watch, gate, sorter),
        (fraction) => onProgress?.(fraction * READING_SHARE),
      );
      const played = (fraction: number) => onProgress?.(READING_SHARE + (1 - READING_SHARE) * fraction);
      return await play(trace, sorter.sorted(), { every, onProgress: played }, emit);
    } finally {
      sorter.close();
    }
  });
}

async function load(text: TextStream, options: ReplayOptions, name: string, gate: Gate, sorter: RowSorter) {
  const trace: Trace = { rows: 0, watches: new Map(), first: Infinity, last: -Infinity };
  const { watches } = trace;
  await eachTraceRow(text, options, name, (row, line) => {
    const watch = watches.get(row.watch);
    if (watch) stretch(watch, row.at);
    else watches.set(row.watch, { first: row.at, last: row.at, gate, wakes: 0 });
    if (watches.size > MAX_WATCHES) {
      const fault = `${quote(row.watch)} is past the limit of ${count(MAX_WATCHES, "watch", "watches")}.`;
      throw faultAt(text.name, line, `${fault} Give --by a column with fewer values.`, "too-many-watches");
    }
    stretch(trace, row.at);
    trace.rows++;
    sorter.add(row);
  });

  if (trace.rows === 0) {
    const fix =
      'Give CSV with a header, or JSON Lines such as {"at": "2026-08-09T18:12:00Z", "state": "up"}.';
    throw new WatchError("empty-trace", `${text.name} has no rows. ${fix}`);
  }
  const { every } = options;
  if (every !== undefined && countPolls(watches.values(), every) > MAX_POLLS) {
    const span = `from ${formatTime(trace.first)} to ${formatTime(trace.last)}`;
    const fault = `--every ${formatDuration(every)} ${span} is over the limit of ${count(MAX_POLLS, "poll")}.`;
    throw new WatchError(
      "too-many-polls",
      `${text.name}: ${fault} Use a longer interval, or check those times.`,
    );
  }
  return trace;
}

function stretch(span: Span, at: number): void {
  span.first = Math.min(span.first, at);
  span.last = Math.max(span.last, at);
}
