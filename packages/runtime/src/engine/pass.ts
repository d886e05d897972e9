import { type Ledger, WatchError } from "@watch/core";
import {
  codeOf,
  formatTime,
  hideCredentials,
  messageOf,
  SECOND,
  sameJson,
  within,
} from "@watch/core/internal";
import type { Row } from "@watch/measure";
import { tell, viewGate } from "@watch/probe";
import { err, ok, type Result } from "neverthrow";
import { boardOf } from "../decide/board.ts";
import { boardLines } from "../decide/own-lines.ts";
import {
  type Attempt,
  completePass,
  type Effects,
  failedAttempt,
  noEffects,
  openAttempt,
} from "../decide/pass.ts";
import { newsIn } from "../decide/standing.ts";
import { fireTimers, nextTimerAt } from "../decide/timers.ts";
import type { Board } from "../model/board.ts";
import { type Bookkeeping, type Decision, withEdits, withReasons } from "../model/bookkeeping.ts";
import type { Wake } from "../model/journal.ts";
import { TICK_LOG } from "../model/names.ts";
import type { Remeasured } from "../model/pass.ts";
import type { Reason } from "../model/reason.ts";
import { act } from "./act.ts";
import { brake, recordAsk } from "./evidence.ts";
import { syncLedger, writeLedger } from "./ledger.ts";
import { remeasure } from "./standing.ts";
import type { Run } from "./watch.ts";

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

export function newLease(holder: Lease["holder"], { runbook, writer }: Run, now: number): Lease {
  return {
    holder,
    token: `${now.toString(36)}-${writer.book.wakes}-${writer.book.wake?.attempt ?? 0}`,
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
  const { runbook, writer, poller, clock, signal, options } = run;
  const startedAt = clock.now();
  const isOurs = (book: Bookkeeping) => !book.end && book.lease?.token === held?.lease.token;

  // 1. Ensure the heartbeat.
  const { beat } = await writer.update((book, now) => {
    const { timers, reasons, beat } = fireTimers(book, runbook, now);
    return { book: withReasons({ ...book, timers }, reasons), beat, lazy: sameJson(timers, book.timers) };
  });

  // 2. Re-derive the board.
  const { profile, gate } = writer.book;
  const fresh = !held && poller.hasPolled && boardIsFresh(writer.book, startedAt);
  if (!fresh && !gate.ended && (Object.keys(runbook.checks).length > 0 || runbook.stopWhen))
    await poller.poll(run);

  // 3. Re-measure what the standing lines cite.
  const synced = await syncLedger(run);
  if (synced.isErr()) return err(synced.error);
  const ledger = synced.value;
  const remeasured = await remeasure(run, ledger);
  if (signal.aborted) return ok(undefined);

  const { begun } = await writer.update((before, now): Decision & { begun?: Begun } => {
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

/** How long a stop waits for a wake that is being handed over, which would otherwise be told twice. */
const GRACE = 2 * SECOND;

export function passDueAt(book: Bookkeeping): number | undefined {
  if (book.end || book.ledgerFault) return undefined;
  // A process's own lease is seen here only if its commit failed, and then the pass is to be run again.
  if (book.lease) return book.lease.holder === "process" ? 0 : book.lease.until;
  const due = book.queued.reasons.length > 0 || book.passedAt === null ? 0 : nextTimerAt(book.timers);
  return Math.max(book.wake?.retryAt ?? due, book.brakedUntil ?? 0);
}

/** One pass, in the fixed order. It says whether it completed a heartbeat. */
export async function runPass(run: Run): Promise<{ beat: boolean }> {
  const { runbook, writer } = run;
  if (writer.book.lease) return expireLease(run);
  if (await brake(run)) return { beat: false };
  const begun = (await stepsBeforeActing(run)).unwrapOr(undefined);
  if (!begun) return { beat: false };
  const stillOurs = (book: Bookkeeping) => book.lease?.token === begun.token;

  // 4. Act.
  let effects = noEffects();
  const { wake } = writer.book;
  const metered: Row[] = [];
  try {
    if (begun.attempt) effects = await handle(run, begun, begun.attempt, metered);
  } catch (thrown) {
    await recordAsk(run, wake, false, metered);
    // An attempt that a clean stop cut short is no failure, and is retried as soon as the watch starts again.
    const stopped = run.signal.aborted && codeOf(run.signal.reason) !== "deadline";
    const error = hideCredentials(messageOf(run.signal.aborted ? run.signal.reason : thrown));
    await writer.update((book, now) =>
      !stillOurs(book)
        ? { book }
        : stopped
          ? { book: { ...book, lease: null } }
          : failedAttempt(book, error, now),
    );
    return { beat: false };
  }
  if (begun.attempt && run.options.ack) return { beat: begun.beat };

  // 5 and 6. Commit, write the ledger, and ensure the next wake.
  await recordAsk(run, wake, true, metered);
  const { quiet } = await writer.update((book, now) =>
    stillOurs(book) ? completePass(book, runbook, begun.board, effects, now) : { book, quiet: false },
  );
  if (begun.attempt && hasHeldNews(writer.book, run.clock.now())) run.poller.triggered = true;
  await writeLedger(run, quiet);
  return { beat: begun.beat };
}

/** News that a poll found while the handler ran is held. The next poll would release it, but may be a day away. */
function hasHeldNews({ gate }: Bookkeeping, now: number): boolean {
  const { budget, checks } = viewGate(gate, now);
  return budget.left > 0 && checks.some(({ untold }) => untold === "held");
}

async function expireLease({ writer }: Run): Promise<{ beat: boolean }> {
  await writer.update((book, now) => {
    if (book.lease?.holder === "process") return { book: { ...book, lease: null } };
    if (!book.lease || book.lease.until > now) return { book };
    return failedAttempt(book, `No agent ended the pass by ${formatTime(book.lease.until)}.`, now);
  });
  return { beat: false };
}

async function handle(run: Run, begun: Begun, attempt: Attempt, metered: Row[]): Promise<Effects> {
  const { runbook, clock, signal, options } = run;
  await handOver(run, attempt.wake);
  if (!runbook.act || options.ack) return noEffects();
  return within({ what: "act", timeout: runbook.timeout, clock, signal }, (signal) =>
    act(run, begun, attempt, metered, signal),
  );
}

/** Gives the wake to the runbook's tick command if it has one, and else to `onWake`. */
async function handOver({ runbook, clock, signal, options, home }: Run, wake: Wake): Promise<void> {
  const { tickCmd, timeout } = runbook;
  if (tickCmd === undefined && !options.onWake) return;
  const graceOver = new AbortController();
  let cancelGrace: (() => void) | undefined;
  const beginGrace = () => {
    cancelGrace = clock.after(codeOf(signal.reason) === "deadline" ? 0 : GRACE, () => graceOver.abort());
  };
  if (signal.aborted) beginGrace();
  signal.addEventListener("abort", beginGrace);

  const log = (output: string) =>
    home.store.append(home.watch, TICK_LOG, [
      JSON.stringify({ at: formatTime(clock.now()), id: wake.id, attempt: wake.attempt, output }),
    ]);
  try {
    await within({ what: "The handler", timeout, clock, signal: graceOver.signal }, (signal) => {
      if (tickCmd === undefined) return options.onWake?.(wake, { signal });
      if (options.host?.runTick) return options.host.runTick(tickCmd, wake, { signal, log });
      throw new WatchError(
        "no-host",
        "A tickCmd needs a host that runs commands. Start the watch from @watch/runtime/node.",
      );
    });
  } finally {
    signal.removeEventListener("abort", beginGrace);
    cancelGrace?.();
  }
}
