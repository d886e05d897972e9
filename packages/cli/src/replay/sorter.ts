import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { WatchError } from "@watch/core";
import { messageOf } from "@watch/core/internal";
import TinyQueue from "tinyqueue";
import { inTimeOrder, type Row } from "./row.ts";

const RUN_BYTES = 8 * 1024 * 1024;
const BLOCK_BYTES = 32 * 1024;

/** Roughly what a row takes in memory. */
const weightOf = (row: Row) => 100 + row.watch.length + row.text.length;

type Packed = [at: number, watch: string, kind: Row["kind"], text: string];

/** Sorted rows on disk, as consecutive blocks of JSON. */
interface Run {
  start: number;
  blockSizes: number[];
}

/**
 * A stable sort for more rows than memory should hold. Past `runBytes` they go to a private
 * temporary file in sorted runs, which are merged as they are read. Close it afterwards.
 */
export class RowSorter {
  #rows: Row[] = [];
  #weight = 0;
  readonly #runs: Run[] = [];
  #file: number | undefined;
  #written = 0;

  constructor(private readonly runBytes = RUN_BYTES) {}

  add(row: Row): void {
    this.#rows.push(row);
    this.#weight += weightOf(row);
    if (this.#weight < this.runBytes) return;
    try {
      this.#spill();
    } catch (thrown) {
      const fix = "Free some space there, or set TMPDIR to another folder.";
      throw new WatchError(
        "cannot-sort",
        `Cannot sort the trace in ${tmpdir()}: ${messageOf(thrown)}. ${fix}`,
      );
    }
  }

  *sorted(): Generator<Row> {
    const sources = [...this.#runs.map((run) => this.#read(run)), this.#rows.sort(inTimeOrder).values()];
    const heads = new TinyQueue<{ row: Row; source: number }>(
      [],
      (a, b) => inTimeOrder(a.row, b.row) || a.source - b.source,
    );
    const advance = (source: number) => {
      const row = sources[source]?.next().value;
      if (row) heads.push({ row, source });
    };
    for (const source of sources.keys()) advance(source);
    for (let head = heads.pop(); head; head = heads.pop()) {
      yield head.row;
      advance(head.source);
    }
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }

  /** The file loses its name at once, so nothing is left behind however the process ends. */
  #open(): number {
    if (this.#file === undefined) {
      const path = join(tmpdir(), `watch-replay-${randomUUID()}`);
      this.#file = openSync(path, "wx+", 0o600);
      unlinkSync(path);
    }
    return this.#file;
  }

  #spill(): void {
    const run: Run = { start: this.#written, blockSizes: [] };
    let block: Packed[] = [];
    let weight = 0;
    for (const [index, row] of this.#rows.sort(inTimeOrder).entries()) {
      block.push([row.at, row.watch, row.kind, row.text]);
      weight += weightOf(row);
      if (weight < BLOCK_BYTES && index < this.#rows.length - 1) continue;
      const bytes = Buffer.from(JSON.stringify(block));
      writeFileSync(this.#open(), bytes);
      run.blockSizes.push(bytes.length);
      this.#written += bytes.length;
      block = [];
      weight = 0;
    }
    this.#runs.push(run);
    this.#rows = [];
    this.#weight = 0;
  }

  *#read({ start, blockSizes }: Run): Generator<Row, undefined> {
    let position = start;
    for (const size of blockSizes) {
      const bytes = Buffer.alloc(size);
      position += readSync(this.#open(), bytes, 0, size, position);
      const block: Packed[] = JSON.parse(bytes.toString());
      for (const [at, watch, kind, text] of block) yield { at, watch, kind, text };
    }
  }
}
