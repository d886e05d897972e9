import { WatchError } from "@watch/core";
import { codeOf, formatTime, hideCredentials, messageOf, SECOND, within } from "@watch/core/internal";
import type { Row } from "@watch/measure";
import { viewGate } from "@watch/probe";
import type { Bookkeeping } from "../books/bookkeeping.ts";
import type { Wake } from "../books/journal.ts";
import { brake, recordAsk } from "../measuring/own-evidence.ts";
import type { Run } from "../running/run.ts";
import { TICK_LOG } from "../store/names.ts";
import { act } from "./act.ts";
import { type Attempt, failedAttempt } from "./attempt.ts";
import { type Begun, stepsBeforeActing } from "./begin.ts";
import { completePass, emptyYield, writeLedger, type Yield } from "./complete.ts";
import { nextTimerAt } from "./timers.ts";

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
  const { runbook, books } = run;
  if (books.book.lease) return expireLease(run);
  if (await brake(run)) return { beat: false };
  const begun = (await stepsBeforeActing(run)).unwrapOr(undefined);
  if (!begun) return { beat: false };
  const stillOurs = (book: Bookkeeping) => book.lease?.token === begun.token;

  // 4. Act.
  let yielded = emptyYield();
  const { wake } = books.book;
  const metered: Row[] = [];
  try {
    if (begun.attempt) yielded = await handle(run, begun, begun.attempt, metered);
  } catch (thrown) {
    await recordAsk(run, wake, false, metered);
    // An attempt that a clean stop cut short is no failure, and is retried as soon as the watch starts again.
    const stopped = run.signal.aborted && codeOf(run.signal.reason) !== "deadline";
    const error = hideCredentials(messageOf(run.signal.aborted ? run.signal.reason : thrown));
    await books.update((book, now) =>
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
  const { quiet } = await books.update((book, now) =>
    stillOurs(book) ? completePass(book, runbook, begun.board, yielded, now) : { book, quiet: false },
  );
  if (begun.attempt && hasHeldNews(books.book, run.clock.now())) run.poller.triggered = true;
  await writeLedger(run, quiet);
  return { beat: begun.beat };
}

/** News that a poll found while the handler ran is held. The next poll would release it, but may be a day away. */
function hasHeldNews({ gate }: Bookkeeping, now: number): boolean {
  const { budget, checks } = viewGate(gate, now);
  return budget.left > 0 && checks.some(({ untold }) => untold === "held");
}

async function expireLease({ books }: Run): Promise<{ beat: boolean }> {
  await books.update((book, now) => {
    if (book.lease?.holder === "process") return { book: { ...book, lease: null } };
    if (!book.lease || book.lease.until > now) return { book };
    return failedAttempt(book, `No agent ended the pass by ${formatTime(book.lease.until)}.`, now);
  });
  return { beat: false };
}

async function handle(run: Run, begun: Begun, attempt: Attempt, metered: Row[]): Promise<Yield> {
  const { runbook, clock, signal, options } = run;
  await handOver(run, attempt.wake);
  if (!runbook.act || options.ack) return emptyYield();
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
