import { formatTime } from "@watch/core/internal";
import { beginAttempt, failAttempt, type Move, openPending, tell } from "@watch/probe";
import { type Bookkeeping, nothingQueued } from "../bookkeeping.ts";
import type { Decision } from "../books.ts";
import type { Wake } from "../journal.ts";
import { applyPings } from "../pinging.ts";
import { joinReasons, type Reason } from "../reason.ts";

export const HANDLER_FAILING = "watch:handler-failing";

/** One run of a handler, with the board frozen as it was when it began. */
export interface Attempt {
  wake: Wake;
  moves: Move[];
  gate: Bookkeeping["gate"];
  /** Proves at the commit that the lease is still this attempt's. */
  token: string;
}

/** Stores the wake, before its handler starts. A pending wake keeps its id, and takes in what is newer. */
export function openAttempt(
  book: Bookkeeping,
  found: readonly Reason[],
  timeout: number,
  now: number,
): Decision & { attempt?: Attempt } {
  const watch = book.pings.watch;
  const { gate, moves } = tell(book.gate, now);
  const newer = [...book.queued.moves, ...moves];
  const [first, ...rest] = joinReasons(book.wake?.reasons ?? [], book.queued.reasons, found);
  if (!first) return { book, lazy: true };

  // A change that was suppressed or held rides along with any other reason.
  const rides = newer.length > 0 && ![first, ...rest].some(({ event }) => event === "change");
  const reasons: Reason[] = [first, ...rest, ...(rides ? [{ event: "change" } as const] : [])];
  const wakes = book.wakes + (book.wake ? 0 : 1);
  const opened = book.wake ?? openPending(`${watch}-${Math.floor(now).toString(36)}-${wakes}`, [], now);
  const { pending, changes } = beginAttempt({ ...opened, reasons: [first, ...rest] }, newer);
  const { id, attempt } = pending;

  const wake: Wake = { ...first, wake: true, watch, at: formatTime(now), id, attempt, reasons, changes };
  const lease = { holder: "process", token: `${id}/${attempt}`, until: now + timeout } as const;
  return {
    book: { ...book, gate, wakes, wake: pending, queued: nothingQueued, lease },
    journal: [wake],
    attempt: { wake, moves: pending.moves, gate, token: lease.token },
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
