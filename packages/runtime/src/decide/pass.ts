import { type Json, type Ledger, type Measured, type Pace, WatchError } from "@watch/core";
import { clip, count, type Edit, fail, formatTime, suggestsRetirement } from "@watch/core/internal";
import { beginAttempt, failAttempt, type Move, openPending, tell, viewGate } from "@watch/probe";
import { describeMove } from "@watch/probe/internal";
import { err, ok, type Result } from "neverthrow";
import type { Board, Changes } from "../model/board.ts";
import {
  type Bookkeeping,
  type Decision,
  type Lease,
  nothingQueued,
  withEdits,
  withReasons,
} from "../model/bookkeeping.ts";
import type { Wake } from "../model/journal.ts";
import type { Remeasured } from "../model/pass.ts";
import { isFinal, joinReasons, type Reason } from "../model/reason.ts";
import type { Runbook } from "../model/runbook.ts";
import { endedError } from "./arming.ts";
import { boardOf, typedChanges, withChanges } from "./board.ts";
import { healthPings, unhealthyOn } from "./health.ts";
import { settleInboxes } from "./inbox.ts";
import { blockedActionPings } from "./interventions.ts";
import { changeNotices, noticesOn } from "./notices.ts";
import { type Original, restore } from "./originals.ts";
import { boardLines, outcomeRecords, quietStreakLine } from "./own-lines.ts";
import { applyPings, type PingRequest } from "./pings.ts";
import { OVER_BUDGET } from "./spend.ts";
import { newsIn } from "./standing.ts";
import { thresholdPings, thresholdsOn } from "./thresholds.ts";
import { ensureNextWake, nextTimerAt } from "./timers.ts";

/** The life of a pass. `act`, a handler and an agent differ only in what they do between `openPass` and `closePass`. */

const HANDLER_FAILING = "watch:handler-failing";

export function passDueAt(book: Bookkeeping): number | undefined {
  if (book.end || book.ledgerFault) return undefined;
  // A process sees a lease of its own here only if the commit that closed its pass failed.
  if (book.lease) return book.lease.holder === "process" ? 0 : book.lease.until;
  const due = book.queued.reasons.length > 0 || book.passedAt === null ? 0 : nextTimerAt(book.timers);
  return Math.max(book.wake?.retryAt ?? due, book.brakedUntil ?? 0);
}

/**
 * An agent takes its lease before it polls, or the owner would start a pass of its own on what that
 * poll finds. It throws if another pass is running. `continuing` says that the wake was handed to it.
 */
export function reservePass(
  book: Bookkeeping,
  lease: Lease,
  force: boolean,
): Decision & { continuing: boolean } {
  if (book.end) throw endedError(book.watch, book.end);
  const running = book.lease;
  if (running?.holder === "process" || (running?.holder === "agent" && !force)) {
    const fix =
      running.holder === "agent"
        ? "End it first, or take it over with --force."
        : "Try again when it has finished.";
    const message = `A pass on ${book.watch} is running, until ${formatTime(running.until)} at the latest. ${fix}`;
    throw new WatchError("pass-running", message);
  }
  return { book: { ...book, lease }, continuing: running?.holder === "awaiting" };
}

/** Whether the poll that woke a pass can serve as its board. It can on the first attempt, within one interval. */
export function wokenByFreshPoll({ wake, queued, polledAt, profile }: Bookkeeping, now: number): boolean {
  const woken = !wake && queued.reasons.some(({ event }) => event === "change" || event === "outcome");
  return woken && (polledAt ?? 0) >= now - (profile.interval ?? profile.heartbeat);
}

/** What the steps before acting found. */
export interface Findings {
  ledger: Ledger;
  remeasured: Remeasured;
  /** The last value of each check, with its raw form. */
  latest: ReadonlyMap<string, Measured>;
  originals: readonly Original[];
}

/** One run of a handler. */
export interface Attempt {
  wake: Wake;
  moves: Move[];
}

export interface Opened {
  /** `undefined` for a quiet pass, which has no reason to act. */
  attempt: Attempt | undefined;
  /** It does not change while the pass runs. */
  board: Board;
  /** For `act`: the board and the changes, with no secret hidden. */
  untouched(): { board: Board; changes: Changes };
  lease: Lease;
}

/** Freezes the board, and stores the wake and the lease before any handler starts. It opens nothing if another pass got in first. */
export function openPass(
  before: Bookkeeping,
  runbook: Pick<Runbook, "act" | "checks" | "notify" | "tickCmd">,
  { ledger, remeasured, latest, originals }: Findings,
  wanted: Lease & { continuing: boolean },
  now: number,
): Decision & { opened?: Opened } {
  const { continuing, token, until } = wanted;
  const byAgent = wanted.holder === "agent";
  if (before.end || before.lease?.token !== (byAgent ? token : undefined))
    return { book: before, lazy: true };

  const { reasons, measured } = newsIn(remeasured, ledger, before);
  const all = [
    ...(runbook.act ? firstPass(before) : []),
    ...(byAgent ? suppressedNews(before, now) : []),
    ...reasons,
  ];
  const { book, journal, attempt } = openAttempt(withReasons({ ...before, measured }, all), continuing, now);
  const { board, lastChanges } = withChanges(
    boardOf(book.gate, book.profile.checks, latest, attempt?.moves ?? []),
    attempt?.wake.changes ?? [],
    book.lastChanges,
  );
  const untouched = () => {
    const told = attempt?.moves ?? [];
    if (originals.length === 0) return { board, changes: typedChanges(told, attempt?.wake.changes ?? []) };
    const { gate, moves } = restore(book.gate, told, originals);
    return {
      board: withChanges(boardOf(gate, book.profile.checks, latest, moves), [], lastChanges).board,
      changes: typedChanges(moves, moves.map(describeMove)),
    };
  };

  // A quiet pass has nothing to hand over, so the process completes it.
  const holder = wanted.holder === "awaiting" && !attempt ? "process" : wanted.holder;
  // An agent reads the ledger while its pass is open, so its board is written at once.
  const [atOnce, lines] = holder === "process" ? [[], boardLines(board)] : [boardLines(board), []];
  const unhandled = wanted.holder === "process" && !runbook.act && runbook.tickCmd === undefined;
  const unhealthy = unhealthyOn(book.gate, runbook.checks, unhandled);
  const records = outcomeRecords(attempt?.wake.reasons ?? [], board, now);
  const notices = runbook.notify && attempt && noticesOn(attempt.wake.changes, runbook.checks, now);
  const lease = {
    holder,
    token,
    until,
    ...(holder === "awaiting" && wanted.unseen && { unseen: true }),
    board: {
      lines,
      records,
      thresholds: thresholdsOn(board, runbook.checks),
      unhealthy,
      ...(notices && { notices }),
    },
  };
  return {
    book: withEdits({ ...book, lease, lastChanges }, atOnce),
    journal,
    // A quiet pass does nothing that a crash could leave half done, so its lease need not be stored.
    lazy: !attempt && !byAgent,
    opened: { attempt, board, untouched, lease },
  };
}

/** A `start` that is queued already says more: that the bookkeeping was lost. */
function firstPass({ passedAt, queued }: Bookkeeping): Reason[] {
  const due = passedAt === null && !queued.reasons.some(({ event }) => event === "start");
  return due ? [{ event: "start", reason: "the first pass" }] : [];
}

/** An agent is shown the board even with no reason to wake, so what was suppressed becomes its news. */
function suppressedNews({ wake, queued, gate }: Bookkeeping, now: number): Reason[] {
  return !wake && queued.reasons.length === 0 && tell(gate, now).moves.length > 0
    ? [{ event: "change" }]
    : [];
}

/** A pending wake keeps its id, and takes in what is newer. */
function openAttempt(book: Bookkeeping, continuing: boolean, now: number): Decision & { attempt?: Attempt } {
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
  const wake = wakeOf(watch, pending, first, changes, now);
  return {
    book: { ...book, gate, wakes, wake: pending, queued: nothingQueued },
    journal: continuing && moves.length === 0 ? [] : [wake],
    attempt: { wake, moves: pending.moves },
  };
}

export function wakeOf(
  watch: string,
  { id, attempt, reasons: given }: { id: string; attempt: number; reasons: readonly Reason[] },
  first: Reason,
  changes: Wake["changes"],
  now: number,
): Wake {
  // A change that was suppressed or held is told along with any other reason.
  const unnamed = changes.length > 0 && !given.some(({ event }) => event === "change");
  const reasons: Reason[] = [...given, ...(unnamed ? [{ event: "change" } as const] : [])];
  return { ...first, wake: true, watch, at: formatTime(now), id, attempt, reasons, changes };
}

/** All that a handler asked for. It is committed at once, or not at all. */
export interface Effects {
  edits?: readonly Edit[];
  pings?: readonly PingRequest[];
  followUps?: Bookkeeping["timers"]["followUps"];
  placed?: Pace | undefined;
  quiet?: boolean | undefined;
  memo?: Json | undefined;
}

export type PassOutcome =
  | { type: "completed"; effects: Effects }
  /** The handler threw or ran out of time. Its wake is retried after a pause. */
  | { type: "failed"; error: string }
  /** The pass was cut short through no fault of its handler. Its wake is retried at once. */
  | { type: "abandoned" };

export interface Closed {
  /** The wake that the pass was handling. */
  wake: Bookkeeping["wake"];
  quiet: boolean;
}

type Pacing = Pick<Runbook, "heartbeat" | "pace" | "retireAfter">;

/** Ends the pass that holds `token`, or with no token, whichever an agent holds. Any other is refused, and nothing changes. */
export function closePass(
  book: Bookkeeping,
  runbook: Pacing,
  token: string | undefined,
  outcome: PassOutcome,
  now: number,
): Decision & { closed: Result<Closed, WatchError> } {
  const held = leaseOf(book, token).andThrough((lease) =>
    outcome.type === "completed" ? inTime(lease, now) : ok(undefined),
  );
  if (held.isErr()) return { book, lazy: true, closed: err(held.error) };

  const { wake } = book;
  const released = { ...book, lease: null };
  switch (outcome.type) {
    case "abandoned":
      return { book: released, closed: ok({ wake, quiet: false }) };
    case "failed":
      return { ...failAttemptAt(released, outcome.error, now), closed: ok({ wake, quiet: false }) };
    case "completed": {
      const quiet = !wake || outcome.effects.quiet === true;
      return {
        ...complete(released, runbook, held.value, { ...outcome.effects, quiet }, now),
        closed: ok({ wake, quiet }),
      };
    }
  }
}

function leaseOf({ lease, watch }: Bookkeeping, token: string | undefined): Result<Lease, WatchError> {
  if (!lease || (token === undefined && lease.holder === "process"))
    return fail("no-pass", `No pass on ${watch} has begun. Begin one first.`);
  if (token === undefined || token === lease.token) return ok(lease);
  return fail(
    "taken-over",
    `Another pass on ${watch} has taken over from this one, and will handle its wake. Do nothing more.`,
  );
}

/** A process enforces its own timeout, so only an agent can end late. */
function inTime({ holder, until }: Lease, now: number): Result<void, WatchError> {
  if (holder === "process" || until > now) return ok(undefined);
  return fail(
    "lease-expired",
    `The pass ran out at ${formatTime(until)}, so its wake is pending again. Begin a new one.`,
  );
}

/** How to close a pass that nobody will. */
export function lapsedOutcome({ holder, until }: Lease): PassOutcome {
  return holder === "process"
    ? { type: "abandoned" }
    : { type: "failed", error: `No agent ended the pass by ${formatTime(until)}.` };
}

/** The wake stays pending, and nothing that its handler asked for is kept. */
function failAttemptAt(book: Bookkeeping, error: string, now: number): Decision {
  if (!book.wake) return { book };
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
    { ...book, wake: { ...pending, error: clip(error, 500) } },
    ping ? [{ type: "raise", draft }] : [],
    now,
  );
  return {
    book: pinged.book,
    journal: [{ event: "pass-failed", id, attempt, error, retryAt: formatTime(retryAt) }, ...pinged.journal],
  };
}

/** One commit holds the pass's edits, its pings, its memo, the told state and the next wake. */
function complete(
  before: Bookkeeping,
  runbook: Pacing,
  { board }: Lease,
  effects: Effects & { quiet: boolean },
  now: number,
): Decision {
  const { wake, watch } = before;
  const { edits = [], pings = [], followUps = [], placed, quiet, memo = before.memo } = effects;
  const final = wake?.reasons.find(isFinal);
  const quietStreak = quiet ? before.quietStreak + 1 : 0;
  const handled = wake !== null || placed !== undefined || followUps.length > 0;
  const ownRecord = edits.some(({ line }) => line?.kind === "record");
  const overBudget = (before.brakedUntil ?? 0) > now;
  const { retireAfter } = runbook;
  const retire =
    before.pings.incidents.length === 0 &&
    suggestsRetirement({ quietStreak, suggested: before.retirementSuggested, retireAfter });
  const { checks } = viewGate(before.gate, now);
  const newsHeld =
    wake !== null && !final && checks.some(({ untold, until }) => untold === "held" && until === null);

  const book: Bookkeeping = {
    ...before,
    wake: null,
    end: final ? { event: final.event, reason: final.reason, at: now } : null,
    ...(newsHeld && { newsHeld }),
    brakedUntil: overBudget ? before.brakedUntil : null,
    passedAt: now,
    quietStreak,
    retirementSuggested: before.retirementSuggested || retire,
    memo,
    acted: ownRecord ? before.acted.map(({ condition, ...acted }) => acted) : before.acted,
    timers: handled ? ensureNextWake(before.timers, { placed, followUps }, runbook, now) : before.timers,
  };
  // The records are of an earlier pass that intervened, so they are written even if this one is quiet.
  const records = ownRecord ? [] : (board?.records ?? []);
  const edited = withEdits(wake ? settleInboxes(book) : book, [
    ...(board?.lines ?? []),
    quietStreakLine(quietStreak, watch, now),
    ...records,
    ...edits,
  ]);
  const cured = overBudget ? [HANDLER_FAILING] : [HANDLER_FAILING, OVER_BUDGET];
  const requests: PingRequest[] = [
    ...pings,
    ...(board?.thresholds ?? []).flatMap((reading) => thresholdPings(reading)),
    ...(board?.unhealthy ? healthPings(board.unhealthy, before) : []),
    ...blockedActionPings(before, now),
    ...cured.map((key) => ({ type: "resolve", key }) as const),
    ...(retire ? [retirement(watch, quietStreak)] : []),
  ];
  const pinged = applyPings(edited, requests, now);
  const notices = changeNotices(board?.notices ?? [], before.pings, pinged.book.pings);
  const notified = applyPings(pinged.book, notices, now);
  const issued = [...pinged.issued, ...notified.issued];
  const entry = {
    event: "pass",
    quiet,
    ...(wake && { id: wake.id }),
    ...(issued.length > 0 && { pings: issued }),
  } as const;
  return { book: notified.book, journal: [...pinged.journal, ...notified.journal, entry] };
}

function retirement(watch: string, streak: number): PingRequest {
  const report = `This watch has been quiet for a long time. If its work is done, run \`watchctl ledger distil ${watch}\` and \`watchctl disarm ${watch}\`.`;
  const evidence = [
    { subject: "the quiet streak", value: count(streak, "pass", "passes"), source: "the ledger" },
  ];
  return { type: "notify", draft: { key: "watch:retire", report, evidence } };
}
