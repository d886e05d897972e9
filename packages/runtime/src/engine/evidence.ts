import { orThrow, parseDuration, WatchError } from "@watch/core";
import { DAY, formatTime, jsonOrNothing, toWatchError, within } from "@watch/core/internal";
import { Evidence, parseRow, type Row, type RowDraft, type ToGrade } from "@watch/measure";
import {
  addRows,
  compareUsd,
  emptyScorebook,
  type Scorebook,
  scorebookSchema,
  spentToday,
} from "@watch/measure/internal";
import * as z from "zod/mini";
import { applyPings } from "../decide/pings.ts";
import type { Bookkeeping } from "../model/bookkeeping.ts";
import { serialise, stamp } from "../model/journal.ts";
import { damagedName, EVIDENCE, JOURNAL, SUMMARY } from "../model/names.ts";
import type { Pass } from "../model/pass.ts";
import type { Store, Write } from "../ports/store.ts";
import { noting } from "./act.ts";
import { revise } from "./documents.ts";
import type { Run } from "./watch.ts";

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

  constructor(private readonly home: { store: Store; watch: string; epoch?: number | undefined }) {}

  async read(now: number): Promise<{ evidence: Evidence; earlier: Scorebook["earlier"] }> {
    const { book } = await this.#load(now);
    return { evidence: new Evidence(book.recent), earlier: book.earlier };
  }

  async add(rows: readonly Row[], now: number): Promise<void> {
    const { store, watch } = this.home;
    const keptAs = damagedName(SUMMARY, now);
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
  async history(): Promise<Row[]> {
    const rows: Row[] = [];
    for await (const line of this.home.store.read(this.home.watch, EVIDENCE))
      parseRow(jsonOrNothing(line)).andTee((row) => rows.push(row));
    return rows;
  }

  async #load(now: number): Promise<Loaded> {
    const stored = await this.home.store.load(this.home.watch, SUMMARY);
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

export const OVER_BUDGET = "watch:max-spend";

/** `pass.spend` and `pass.hop`. What they gather in `rows` is kept even if `act` then fails, since the money is spent. */
export function meters(
  { runbook, clock }: Run,
  ask: string,
  rows: Row[],
  refused: (what: string, error: WatchError) => void,
  signal: AbortSignal,
): Pick<Pass, "spend" | "hop"> {
  const take = (row: RowDraft) =>
    parseRow(row, `The ${row.type}`)
      .andTee((checked) => rows.push(checked))
      .mapErr(noting((error) => refused(row.type, error)))
      .map(() => undefined);
  return {
    spend: (spend) =>
      take({ agent: runbook.name, ...spend, type: "spend", ask, at: formatTime(clock.now()) }),
    async hop(name, work, { timeout } = {}) {
      const limit = timeout && { what: name, timeout: orThrow(parseDuration(timeout)), clock, signal };
      const startedAt = clock.now();
      let ok = false;
      try {
        const value = await (limit ? within(limit, work) : work(signal));
        ok = true;
        return value;
      } finally {
        take({
          type: "hop",
          ask,
          name,
          startedAt: formatTime(startedAt),
          ms: Math.max(0, clock.now() - startedAt),
          ok,
        });
      }
    },
  };
}

/** Records a wake as an ask on the `event` edge, with what it spent. Evidence that cannot be written never holds up a pass. */
export async function recordAsk(
  { evidenceStore, clock, runbook, options }: Run,
  wake: Bookkeeping["wake"],
  served: boolean,
  rows: readonly Row[] = [],
): Promise<void> {
  if (!wake || !runbook.selfMeasured) return;
  const now = clock.now();
  const reply = served && { repliedAt: formatTime(now), marker: wake.id };
  const ask: Row = {
    type: "ask",
    id: wake.id,
    agent: runbook.name,
    edge: "event",
    askedAt: formatTime(Math.min(wake.openedAt, now)),
    ...reply,
  };
  await evidenceStore.add([ask, ...rows], now).catch((thrown) => options.onError?.(toWatchError(thrown)));
}

/** Once the day's spend has reached `maxSpend`, holds every pass until midnight in UTC, and pings once. Says whether it did. */
export async function brake({ runbook: { maxSpend }, evidenceStore, writer, clock }: Run): Promise<boolean> {
  if (maxSpend === undefined) return false;
  const spent = spentToday((await evidenceStore.read(clock.now())).evidence, clock.now());
  if (compareUsd(spent, maxSpend) < 0) return false;
  await writer.update((book, now) => {
    const brakedUntil = now - (now % DAY) + DAY;
    const report = `The day's spend has reached its limit, so wakes are held until ${formatTime(brakedUntil)}. Polling goes on.`;
    const evidence = [
      { subject: "usd_today", value: `${spent} of ${maxSpend}`, source: "the watch's own evidence" },
    ];
    return applyPings(
      { ...book, brakedUntil },
      [{ type: "raise", draft: { key: OVER_BUDGET, report, evidence } }],
      now,
    );
  });
  return true;
}
