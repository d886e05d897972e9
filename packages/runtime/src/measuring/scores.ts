import { orThrow, systemClock, WatchError } from "@watch/core";
import { jsonOrNothing, toResult } from "@watch/core/internal";
import {
  Evidence,
  type Five,
  type MeasureOptions,
  measure,
  parseRow,
  type Row,
  type RowDraft,
  type ToGrade,
} from "@watch/measure";
import { addRows, emptyScorebook, type Scorebook, scorebookSchema } from "@watch/measure/internal";
import type { Result } from "neverthrow";
import * as z from "zod/mini";
import { serialise, stamp } from "../books/journal.ts";
import { loadBookkeeping } from "../books/load-bookkeeping.ts";
import type { StoreOptions } from "../running/run.ts";
import { damagedName, EVIDENCE, JOURNAL, SCOREBOOK } from "../store/names.ts";
import { revise } from "../store/revise.ts";
import type { Store, Write } from "../store/store.ts";

interface Loaded {
  book: Scorebook;
  version: string | undefined;
  /** The text that could not be read. Whoever writes next must keep it. */
  damaged?: string;
}

/** A watch's evidence: a log of every row, and a scorebook that is measured without reading the log. */
export class Scores {
  /** The text last seen, with what it parses to, because parsing is most of the cost. */
  #known: { text: string; book: Scorebook } | undefined;

  constructor(private readonly home: { store: Store; watch: string; epoch?: number | undefined }) {}

  async read(now: number): Promise<{ evidence: Evidence; earlier: Scorebook["earlier"] }> {
    const { book } = await this.#load(now);
    return { evidence: new Evidence(book.recent), earlier: book.earlier };
  }

  async add(rows: readonly Row[], now: number): Promise<void> {
    const { store, watch } = this.home;
    const keptAs = damagedName(SCOREBOOK, now);
    const rebuilt = await revise(this.home, async () => {
      const { book, version, damaged } = await this.#load(now);
      const kept: Write[] =
        damaged === undefined
          ? []
          : [
              {
                document: keptAs,
                text: damaged,
                version: undefined,
              },
            ];
      const next = addRows(book, rows, now);
      const text = JSON.stringify(next);
      this.#known = { text, book: next };
      return { result: damaged !== undefined, writes: [...kept, { document: SCOREBOOK, text, version }] };
    });
    await store.append(
      watch,
      EVIDENCE,
      rows.map((row) => JSON.stringify(row)),
    );
    if (!rebuilt) return;
    const reason = `It could not be read, and was rebuilt from the evidence log. It is kept as ${keptAs}.`;
    await store.append(watch, JOURNAL, [
      serialise(stamp({ event: "damaged", document: SCOREBOOK, reason }, watch, now)),
    ]);
  }

  /** An ask by its id. The log is read only for one that is over a day old. */
  async findAsk(id: string, now: number): Promise<ToGrade["ask"] | undefined> {
    return (await this.read(now)).evidence.asks.get(id) ?? new Evidence(await this.history()).asks.get(id);
  }

  /** Every row that the log still has. A torn one is skipped. */
  async history(): Promise<Row[]> {
    const rows: Row[] = [];
    for await (const line of this.home.store.read(this.home.watch, EVIDENCE))
      parseRow(jsonOrNothing(line)).andTee((row) => rows.push(row));
    return rows;
  }

  async #load(now: number): Promise<Loaded> {
    const stored = await this.home.store.load(this.home.watch, SCOREBOOK);
    if (!stored) return { book: emptyScorebook, version: undefined };
    const { text, version } = stored;
    if (text === this.#known?.text) return { book: this.#known.book, version };

    const json = jsonOrNothing(text);
    if ((z.object({ format: z.number() }).safeParse(json).data?.format ?? 0) > emptyScorebook.format) {
      throw new WatchError(
        "newer-format",
        `The scorebook of ${this.home.watch} is newer than this version reads. Upgrade watch.`,
      );
    }
    const book = scorebookSchema.safeParse(json).data;
    if (!book) return { book: addRows(emptyScorebook, await this.history(), now), version, damaged: text };
    this.#known = { text, book };
    return { book, version };
  }
}

/** Adds evidence to a watch's own, from any process. If one row is wrong, none is added. */
export function recordEvidence(
  watch: string,
  rows: readonly RowDraft[],
  { store, clock = systemClock }: StoreOptions,
): Promise<Result<void, WatchError>> {
  return toResult(() =>
    new Scores({ store, watch }).add(
      rows.map((row, index) => orThrow(parseRow(row, `Row ${index + 1}`))),
      clock.now(),
    ),
  );
}

/** The five measurements of a watch. It loads no runbook, reads no history and writes nothing. */
export function readMeasurements(
  watch: string,
  { store, clock = systemClock, latency }: StoreOptions & Pick<MeasureOptions, "latency">,
): Promise<Result<Five, WatchError>> {
  return toResult(async () => {
    const { evidence, earlier } = await new Scores({ store, watch }).read(clock.now());
    return measure(evidence, clock.now(), {
      earlier,
      latency: latency ?? (await storedLatency(store, watch)),
    });
  });
}

/** The latency classes of the runbook that the watch last ran from. */
export async function storedLatency(store: Store, watch: string): Promise<MeasureOptions["latency"]> {
  return (await loadBookkeeping(store, watch)).book?.profile.latency;
}
