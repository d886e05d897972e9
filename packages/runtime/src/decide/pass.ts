import type { Json, Pace } from "@watch/core";
import { count, type Edit, formatTime, suggestsRetirement } from "@watch/core/internal";
import { beginAttempt, failAttempt, type Move, openPending, tell } from "@watch/probe";
import { OVER_BUDGET } from "../engine/evidence.ts";
import type { Board } from "../model/board.ts";
import { type Bookkeeping, type Decision, nothingQueued, withEdits } from "../model/bookkeeping.ts";
import type { Wake } from "../model/journal.ts";
import { isFinal, joinReasons, type Reason } from "../model/reason.ts";
import type { Runbook } from "../model/runbook.ts";
import { boardLines, outcomeRecords, quietStreakLine } from "./own-lines.ts";
import { applyPings, type PingRequest } from "./pings.ts";
import { thresholdPings } from "./thresholds.ts";
import { ensureNextWake } from "./timers.ts";

export const HANDLER_FAILING = "watch:handler-failing";

/** One run of a handler. */
export interface Attempt {
  wake: Wake;
  moves: Move[];
}

/**
 * Stores the wake, before its handler starts. A pending wake keeps its id, and takes in what is newer.
 * `continuing` is for an agent that begins the attempt that it was handed.
 */
export function openAttempt(
  book: Bookkeeping,
  now: number,
  continuing = false,
): Decision & { attempt?: Attempt } {
  const { watch } = book;
  const [first, ...rest] = joinReasons(book.wake?.reasons ?? [], book.queued.reasons);
  if (!first) return { book };

  const { gate, moves } = tell(book.gate, now);
  const wakes = book.wakes + (book.wake ? 0 : 1);
  const opened = book.wake ?? {
    ...openPending(`${watch}-${Math.floor(now).toString(36)}-${wakes}`, [], now),
    openedAt: now,
  };
  const counted = { ...opened, attempt: opened.attempt - Number(continuing), reasons: [first, ...rest] };
  const { pending, changes } = beginAttempt(counted, [...book.queued.moves, ...moves]);
  const { id, attempt } = pending;

  // A change that was suppressed or held rides along with any other reason.
  const rides = changes.length > 0 && !pending.reasons.some(({ event }) => event === "change");
  const reasons: Reason[] = [...pending.reasons, ...(rides ? [{ event: "change" } as const] : [])];
  const wake: Wake = { ...first, wake: true, watch, at: formatTime(now), id, attempt, reasons, changes };
  return {
    book: { ...book, gate, wakes, wake: pending, queued: nothingQueued },
    journal: continuing && moves.length === 0 ? [] : [wake],
    attempt: { wake, moves: pending.moves },
  };
}

/** The handler threw or timed out: its wake stays pending, and nothing that it asked for is kept. */
export function failedAttempt(book: Bookkeeping, error: string, now: number): Decision {
  if (!book.wake) return { book: { ...book, lease: null } };
  const { pending, ping } = failAttempt(book.wake, now);
  const { id, attempt, retryAt, failures } = pending;
  const draft = {
    key: HANDLER_FAILING,
    report: "The handler keeps failing, so news is waiting. It is still being retried.",
    evidence: [
      { subject: `wake ${id}`, value: `${failures} failures, the last: ${error}`, source: "the journal" },
    ],
  };
  const pinged = applyPings(
    { ...book, wake: pending, lease: null },
    ping ? [{ type: "raise", draft }] : [],
    now,
  );
  return {
    book: pinged.book,
    journal: [{ event: "pass-failed", id, attempt, error, retryAt: formatTime(retryAt) }, ...pinged.journal],
  };
}

/** All that a handler asked for. It is committed at once, or not at all. */
export interface Effects {
  edits: Edit[];
  pings: PingRequest[];
  followUps: Bookkeeping["timers"]["followUps"];
  placed?: Pace | undefined;
  quiet?: boolean | undefined;
  memo?: Json | undefined;
}

export const noEffects = (): Effects => ({ edits: [], pings: [], followUps: [] });

/** The commit that ends a pass: its edits, its pings, its memo and the told state, and then the next wake. */
export function completePass(
  before: Bookkeeping,
  runbook: Runbook,
  board: Board,
  effects: Effects,
  now: number,
): Decision & { quiet: boolean } {
  const { wake, watch } = before;
  const reasons = wake?.reasons ?? [];
  const final = reasons.find(isFinal);
  const quiet = !wake || effects.quiet === true;
  const quietStreak = quiet ? before.quietStreak + 1 : 0;
  const handled = wake !== null || effects.placed !== undefined || effects.followUps.length > 0;
  const ownRecord = effects.edits.some(({ line }) => line?.kind === "record");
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
    memo: effects.memo ?? before.memo,
    acted: ownRecord ? before.acted.map(({ condition, ...acted }) => acted) : before.acted,
    timers: handled ? ensureNextWake(before.timers, effects, runbook, now) : before.timers,
  };
  const edited = withEdits(book, [
    ...boardLines(board),
    quietStreakLine(quietStreak, watch, now),
    ...records,
    ...effects.edits,
  ]);
  const requests: PingRequest[] = [
    ...effects.pings,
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
