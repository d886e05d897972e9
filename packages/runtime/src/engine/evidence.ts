import { jsonOrNothing } from "@watch/core/internal";
import {
  Evidence,
  type MeasureOptions,
  metricsOf,
  parseRow,
  type Row,
  type Spending,
  type ToGrade,
  type Usd,
} from "@watch/measure";
import {
  addRows,
  emptyScorebook,
  type Scorebook,
  scorebookSchema,
  spendingToday,
  stepsOf,
} from "@watch/measure/internal";
import { parseStored } from "../model/format.ts";
import { serialise, stamp } from "../model/journal.ts";
import { damagedName, EVIDENCE, JOURNAL, SUMMARY } from "../model/names.ts";
import type { Store } from "../ports/store.ts";
import { revise } from "./documents.ts";

interface Loaded {
  book: Scorebook;
  version: string | undefined;
  /** The text that could not be read. Whoever writes next must keep it. */
  damaged?: string;
}

/** A watch's evidence: a log of every row, and a scorebook that is measured without reading the log. */
export class EvidenceStore {
  /** The text last seen, with what it parses to, because parsing is most of the cost. */
  #known: { text: string; book: Scorebook } | undefined;

  constructor(private readonly location: { store: Store; watch: string; epoch?: number | undefined }) {}

  async read(now: number): Promise<{ evidence: Evidence; earlier: Scorebook["earlier"] }> {
    const { book } = await this.#load(now);
    return { evidence: new Evidence(book.recent), earlier: book.earlier };
  }

  /** The metrics that a threshold can name. */
  async metrics(now: number, latency: MeasureOptions["latency"]): Promise<ReturnType<typeof metricsOf>> {
    const { evidence, earlier } = await this.read(now);
    return metricsOf(evidence, now, { earlier, latency });
  }

  /** The day's spend. A scorebook that holds none is not parsed, which keeps status cheap. */
  async spending(now: number, limit?: Usd): Promise<Spending | null> {
    const stored = await this.location.store.load(this.location.watch, SUMMARY);
    if (!stored || !/"(spend|unpriced)"/.test(stored.text)) return null;
    return spendingToday(new Evidence((await this.#parse(stored, now)).book.recent), now, limit);
  }

  /** Gives each reply's hops their `detail`, which only the log has. */
  async withDetails(replies: readonly ToGrade[]): Promise<ToGrade[]> {
    const ids = replies.flatMap(({ ask, hops }) => (hops.length > 0 ? JSON.stringify(ask.id) : []));
    const rows = ids.length > 0 ? await this.history((line) => ids.some((id) => line.includes(id))) : [];
    const { hops } = new Evidence(rows);
    return replies.map((reply) => {
      const logged = stepsOf(reply.ask.id, hops);
      // A kill between the two writes leaves the log short, and a grader must not miss a step.
      return logged.length < reply.hops.length ? reply : { ...reply, hops: logged };
    });
  }

  async add(rows: readonly Row[], now: number): Promise<void> {
    const { store, watch } = this.location;
    const keptAs = damagedName(SUMMARY, now);
    const rebuilt = await revise(this.location, async () => {
      const { book, version, damaged } = await this.#load(now);
      const kept = damaged === undefined ? [] : [{ document: keptAs, text: damaged, version: undefined }];
      const next = addRows(book, rows, now);
      const text = JSON.stringify(next);
      this.#known = { text, book: next };
      return { result: damaged !== undefined, writes: [...kept, { document: SUMMARY, text, version }] };
    });
    await store.append(
      watch,
      EVIDENCE,
      rows.map((row) => JSON.stringify(row)),
    );
    if (!rebuilt) return;
    const reason = `It could not be read, and was rebuilt from the evidence log. It is kept as ${keptAs}.`;
    await store.append(watch, JOURNAL, [
      serialise(stamp({ event: "damaged", document: SUMMARY, reason }, watch, now)),
    ]);
  }

  /** An ask by its id. The log is read only for one that is over a day old. */
  async findAsk(id: string, now: number): Promise<ToGrade["ask"] | undefined> {
    return (await this.read(now)).evidence.asks.get(id) ?? new Evidence(await this.history()).asks.get(id);
  }

  /** Every row that the log still has. A torn one is skipped. */
  async history(wanted: (line: string) => boolean = () => true): Promise<Row[]> {
    const rows: Row[] = [];
    for await (const line of this.location.store.read(this.location.watch, EVIDENCE))
      if (wanted(line)) parseRow(jsonOrNothing(line)).andTee((row) => rows.push(row));
    return rows;
  }

  async #load(now: number): Promise<Loaded> {
    const stored = await this.location.store.load(this.location.watch, SUMMARY);
    return stored ? this.#parse(stored, now) : { book: emptyScorebook, version: undefined };
  }

  async #parse({ text, version }: { text: string; version: string }, now: number): Promise<Loaded> {
    if (text === this.#known?.text) return { book: this.#known.book, version };

    const where = `The scorebook of ${this.location.watch}`;
    const book = parseStored(text, {
      schema: scorebookSchema,
      format: emptyScorebook.format,
      where,
    }).unwrapOr(undefined);
    if (!book) return { book: addRows(emptyScorebook, await this.history(), now), version, damaged: text };
    this.#known = { text, book };
    return { book, version };
  }
}
