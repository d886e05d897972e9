import { orThrow, parseDuration, type WatchError } from "@watch/core";
import { DAY, formatTime, toWatchError, within } from "@watch/core/internal";
import { parseRow, type Row, type RowDraft } from "@watch/measure";
import { compareUsd, spentToday } from "@watch/measure/internal";
import type { Bookkeeping } from "../books/bookkeeping.ts";
import { noting } from "../pass/noting.ts";
import type { Pass } from "../pass/pass.ts";
import { applyPings } from "../pings/pinging.ts";
import type { Run } from "../running/run.ts";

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
  { scores, clock, runbook, options }: Run,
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
  await scores.add([ask, ...rows], now).catch((thrown) => options.onError?.(toWatchError(thrown)));
}

/** Once the day's spend has reached `maxSpend`, holds every pass until midnight in UTC, and pings once. Says whether it did. */
export async function brake({ runbook: { maxSpend }, scores, books, clock }: Run): Promise<boolean> {
  if (maxSpend === undefined) return false;
  const spent = spentToday((await scores.read(clock.now())).evidence, clock.now());
  if (compareUsd(spent, maxSpend) < 0) return false;
  await books.update((book, now) => {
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
