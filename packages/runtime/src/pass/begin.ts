import type { Ledger, WatchError } from "@watch/core";
import { sameJson } from "@watch/core/internal";
import { tell } from "@watch/probe";
import { err, ok, type Result } from "neverthrow";
import { type Bookkeeping, withEdits, withReasons } from "../books/bookkeeping.ts";
import type { Decision } from "../books/books.ts";
import type { Reason } from "../books/reason.ts";
import { syncLedger } from "../ledger/ledger-sync.ts";
import type { Run } from "../running/run.ts";
import { type Attempt, openAttempt } from "./attempt.ts";
import { type Board, boardOf } from "./board.ts";
import { boardLines } from "./own-lines.ts";
import { newsIn, type Remeasured, remeasure } from "./remeasure.ts";
import { fireTimers } from "./timers.ts";

type Lease = NonNullable<Bookkeeping["lease"]>;

/** A pass that is ready to act. Its board is frozen. */
export interface Begun {
  /** `undefined` for a quiet pass, which has no reason to act. */
  attempt: Attempt | undefined;
  board: Board;
  ledger: Ledger;
  remeasured: Remeasured;
  /** Proves at the commit that the lease is still this pass's. */
  token: string;
  /** Whether the heartbeat fired for it. */
  beat: boolean;
}

export function newLease(holder: Lease["holder"], { runbook, books }: Run, now: number): Lease {
  return {
    holder,
    token: `${now.toString(36)}-${books.book.wakes}-${books.book.wake?.attempt ?? 0}`,
    until: now + runbook.timeout,
  };
}

/**
 * The steps before acting, in their fixed order. It gives `undefined` if the watch stopped, or
 * another pass got in first. An agent has taken its lease already, and brings it as `held`.
 */
export async function stepsBeforeActing(
  run: Run,
  held?: { lease: Lease; continuing: boolean },
): Promise<Result<Begun | undefined, WatchError>> {
  const { runbook, books, poller, clock, signal, options } = run;
  const startedAt = clock.now();
  const isOurs = (book: Bookkeeping) => !book.end && book.lease?.token === held?.lease.token;

  // 1. Ensure the heartbeat.
  const { beat } = await books.update((book, now) => {
    const { timers, reasons, beat } = fireTimers(book, runbook, now);
    return { book: withReasons({ ...book, timers }, reasons), beat, lazy: sameJson(timers, book.timers) };
  });

  // 2. Re-derive the board.
  const { profile, gate } = books.book;
  const fresh = !held && poller.hasPolled && boardIsFresh(books.book, startedAt);
  if (!fresh && !gate.ended && (Object.keys(runbook.checks).length > 0 || runbook.stopWhen))
    await poller.poll(run);

  // 3. Re-measure what the standing lines cite.
  const synced = await syncLedger(run);
  if (synced.isErr()) return err(synced.error);
  const ledger = synced.value;
  const remeasured = await remeasure(run, ledger);
  if (signal.aborted) return ok(undefined);

  const { begun } = await books.update((before, now): Decision & { begun?: Begun } => {
    if (!isOurs(before)) return { book: before, lazy: true };
    const { reasons, measured } = newsIn(remeasured, ledger, before);
    const first = runbook.act ? firstPass(before) : [];
    const shown = held ? shownToAgent(before, now) : [];
    const { book, journal, attempt } = openAttempt(
      withReasons({ ...before, measured }, [...first, ...shown, ...reasons]),
      now,
      held?.continuing,
    );

    const board = boardOf(book.gate, profile.checks, poller.latest, attempt?.moves ?? []);
    const lease = held?.lease ?? newLease(options.ack && attempt ? "awaiting" : "process", run, now);
    const begun = { attempt, board, ledger, remeasured, token: lease.token, beat };
    // An agent's edits land one by one, so its board is written at once.
    const opened = withEdits({ ...book, lease }, lease.holder === "process" ? [] : boardLines(board));
    // A quiet pass does nothing that a crash could leave half done, so its lease need not be stored.
    return { book: opened, journal, begun, lazy: !attempt && !held };
  });
  return ok(begun);
}

/** The poll that woke a pass counts on the first attempt, within one interval. */
function boardIsFresh({ wake, queued, polledAt, profile }: Bookkeeping, startedAt: number): boolean {
  const wokenByPoll = !wake && queued.reasons.some(({ event }) => event === "change" || event === "outcome");
  return (polledAt ?? 0) >= startedAt - (wokenByPoll ? (profile.interval ?? profile.heartbeat) : 0);
}

/** A `start` that is queued already says more: that the bookkeeping was lost. */
function firstPass({ passedAt, queued }: Bookkeeping): Reason[] {
  const due = passedAt === null && !queued.reasons.some(({ event }) => event === "start");
  return due ? [{ event: "start", reason: "the first pass" }] : [];
}

/** An agent is shown the board even with no reason to wake, so what was suppressed becomes its news. */
function shownToAgent({ wake, queued, gate }: Bookkeeping, now: number): Reason[] {
  return !wake && queued.reasons.length === 0 && tell(gate, now).moves.length > 0
    ? [{ event: "change" }]
    : [];
}
