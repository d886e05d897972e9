import type { Json, Pace } from "@watch/core";
import { count, type Edit, suggestsRetirement } from "@watch/core/internal";
import { type Bookkeeping, withEdits } from "../books/bookkeeping.ts";
import type { Decision } from "../books/books.ts";
import { isFinal } from "../books/reason.ts";
import { pruneLedger } from "../ledger/ledger-store.ts";
import { syncLedger } from "../ledger/ledger-sync.ts";
import { OVER_BUDGET } from "../measuring/own-evidence.ts";
import { thresholdPings } from "../measuring/threshold.ts";
import { applyPings, type PingRequest } from "../pings/pinging.ts";
import type { Runbook } from "../runbook/runbook.ts";
import type { Run } from "../running/run.ts";
import { RETIRED } from "../store/names.ts";
import { HANDLER_FAILING } from "./attempt.ts";
import type { Board } from "./board.ts";
import { boardLines, outcomeRecords, quietStreakLine } from "./own-lines.ts";
import { ensureNextWake } from "./timers.ts";

const PRUNE_AT = 1024 * 1024;

/** All that a handler asked for. It is committed at once, or not at all. */
export interface Yield {
  edits: Edit[];
  pings: PingRequest[];
  followUps: Bookkeeping["timers"]["followUps"];
  placed?: Pace | undefined;
  quiet?: boolean | undefined;
  memo?: Json | undefined;
}

export const emptyYield = (): Yield => ({ edits: [], pings: [], followUps: [] });

/** The commit that ends a pass: its edits, its pings, its memo and the told state, and then the next wake. */
export function completePass(
  before: Bookkeeping,
  runbook: Runbook,
  board: Board,
  yielded: Yield,
  now: number,
): Decision & { quiet: boolean } {
  const { wake, watch } = before;
  const reasons = wake?.reasons ?? [];
  const final = reasons.find(isFinal);
  const quiet = !wake || yielded.quiet === true;
  const quietStreak = quiet ? before.quietStreak + 1 : 0;
  const handled = wake !== null || yielded.placed !== undefined || yielded.followUps.length > 0;
  const ownRecord = yielded.edits.some(({ line }) => line?.kind === "record");
  // These belong to the earlier pass that intervened, so they are written even if this one is quiet.
  const records = ownRecord ? [] : outcomeRecords(reasons, board, now);

  const retire =
    before.pings.incidents.length === 0 &&
    suggestsRetirement({
      quietStreak,
      suggested: before.retirementSuggested,
      retireAfter: runbook.retireAfter,
    });
  const book: Bookkeeping = {
    ...before,
    wake: null,
    lease: null,
    end: final ? { event: final.event, reason: final.reason, at: now } : null,
    brakedUntil: null,
    passedAt: now,
    quietStreak,
    retirementSuggested: before.retirementSuggested || retire,
    memo: yielded.memo ?? before.memo,
    acted: ownRecord ? before.acted.map(({ condition, ...acted }) => acted) : before.acted,
    timers: handled ? ensureNextWake(before.timers, yielded, runbook, now) : before.timers,
  };
  const edited = withEdits(book, [
    ...boardLines(board),
    quietStreakLine(quietStreak, watch, now),
    ...records,
    ...yielded.edits,
  ]);
  const requests: PingRequest[] = [
    ...yielded.pings,
    ...thresholdPings(runbook.checks, board),
    { type: "resolve", key: HANDLER_FAILING },
    { type: "resolve", key: OVER_BUDGET },
    ...(retire ? [retirement(watch, quietStreak)] : []),
  ];
  const pinged = applyPings(edited, requests, now);
  return {
    book: pinged.book,
    quiet,
    journal: [
      ...pinged.journal,
      {
        event: "pass",
        quiet,
        ...(wake && { id: wake.id }),
        ...(pinged.issued.length > 0 && { pings: pinged.issued }),
      },
    ],
  };
}

function retirement(watch: string, streak: number): PingRequest {
  const report = `This watch has been quiet for a long time. If its work is done, run \`watchctl ledger distil ${watch}\` and \`watchctl disarm ${watch}\`.`;
  const evidence = [
    { subject: "the quiet streak", value: count(streak, "pass", "passes"), source: "the ledger" },
  ];
  return { type: "notify", draft: { key: "watch:retire", report, evidence } };
}

/** After the commit: writes the ledger, and prunes if the pass was quiet or much is retired. */
export async function writeLedger(run: Run, quiet: boolean): Promise<void> {
  const { store, watch } = run.home;
  if ((await syncLedger(run)).isErr()) return;
  if (quiet || ((await store.load(watch, RETIRED))?.text.length ?? 0) >= PRUNE_AT)
    await pruneLedger(run.home);
}
