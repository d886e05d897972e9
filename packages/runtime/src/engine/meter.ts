import type { WatchError } from "@watch/core";
import { formatTime, toWatchError } from "@watch/core/internal";
import { parseRow, type Row, type RowDraft, type Usd } from "@watch/measure";
import { compareUsd, spentToday } from "@watch/measure/internal";
import type { Result } from "neverthrow";
import { warnOfUnpriced } from "../decide/spend.ts";
import type { Spend } from "../model/pass.ts";
import type { Runbook } from "../model/runbook.ts";
import type { RunOptions } from "../ports/options.ts";
import type { EvidenceStore } from "./evidence.ts";
import type { Writer } from "./writer.ts";

/** Records a watch's own passes as evidence. Spend is stored as it is reported, so a kill loses at most one call's. */
export class Meter {
  #waiting: Row[] = [];
  /** Rows that the store did not take. What they spent still counts toward the limit. */
  #lost: Row[] = [];
  #flushed: Promise<void> = Promise.resolve();

  constructor(
    private readonly runbook: Pick<Runbook, "name" | "selfMeasured" | "maxSpend">,
    private readonly writer: Writer,
    private readonly evidence: EvidenceStore,
    private readonly onError: RunOptions["onError"],
  ) {}

  /** Keeps a row for the next flush. */
  add(row: RowDraft): Result<void, WatchError> {
    return parseRow(row, `The ${row.type}`)
      .andTee((checked) => this.runbook.selfMeasured && this.#waiting.push(checked))
      .map(() => undefined);
  }

  /** `ask` is the wake that it was spent on. */
  spend(ask: string | undefined, spend: Spend): Result<void, WatchError> {
    const at = formatTime(this.writer.clock.now());
    const { model, tokens, hop = model } = spend;
    const row: RowDraft =
      spend.usd === undefined && tokens
        ? {
            type: "hop",
            ask: ask ?? "none",
            name: hop,
            startedAt: at,
            ms: 0,
            ok: true,
            model,
            tokens,
            unpriced: true,
          }
        : { agent: this.runbook.name, ...spend, usd: spend.usd ?? "", type: "spend", ask, at };
    return this.add(row).andTee(() => void this.flush());
  }

  /** It never rejects, since evidence that cannot be written must not hold up a pass. */
  flush(): Promise<void> {
    this.#flushed = this.#flushed.then(() =>
      this.#store(this.#waiting.splice(0)).catch((thrown) => this.onError?.(toWatchError(thrown))),
    );
    return this.#flushed;
  }

  async spentToday(): Promise<Usd> {
    await this.flush();
    const now = this.writer.clock.now();
    const { evidence } = await this.evidence.read(now);
    for (const row of this.#lost) evidence.add(row);
    return spentToday(evidence, now);
  }

  async withinBudget(): Promise<boolean> {
    const { maxSpend } = this.runbook;
    await this.flush();
    return maxSpend === undefined || compareUsd(await this.spentToday(), maxSpend) < 0;
  }

  async #store(rows: readonly Row[]): Promise<void> {
    if (rows.length === 0) return;
    await this.evidence.add(rows, this.writer.clock.now()).catch((thrown) => {
      this.#lost = [...this.#lost, ...rows.filter(({ type }) => type === "spend")].slice(-1000);
      throw thrown;
    });
    if (this.runbook.maxSpend !== undefined)
      await this.writer.update((book, now) => warnOfUnpriced(book, rows, now));
  }
}
