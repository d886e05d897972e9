import TinyQueue from "tinyqueue";
import { inTimeOrder, type Row } from "./row.ts";

/** The times of a watch's first and last rows. */
export interface Span {
  first: number;
  last: number;
}

export function countPolls(spans: Iterable<Span>, every: number): number {
  let polls = 0;
  for (const { first, last } of spans) polls += Math.floor((last - first) / every) + 1;
  return polls;
}

/**
 * Turns sorted rows into polls at a fixed interval, in time order. Each watch is polled from its
 * first row for as long as `goesOn` allows, and gives its latest row at or before the poll.
 */
export function* pollEvery(
  rows: Iterable<Row>,
  every: number,
  goesOn: (watch: string, at: number) => boolean,
): Generator<Row> {
  const nextPolls = new Map<string, Row>();
  const queue = new TinyQueue<Row>([], inTimeOrder);

  function* pollsBefore(end: number): Generator<Row> {
    for (let next = queue.peek(); next && next.at < end; next = queue.peek()) {
      queue.pop();
      yield { at: next.at, watch: next.watch, kind: next.kind, text: next.text };
      next.at += every;
      if (goesOn(next.watch, next.at)) queue.push(next);
    }
  }

  for (const row of rows) {
    if ((queue.peek()?.at ?? row.at) < row.at) yield* pollsBefore(row.at);
    const next = nextPolls.get(row.watch);
    if (next) {
      next.kind = row.kind;
      next.text = row.text;
    } else {
      const first = { ...row };
      nextPolls.set(row.watch, first);
      queue.push(first);
    }
  }
  yield* pollsBefore(Number.POSITIVE_INFINITY);
}
