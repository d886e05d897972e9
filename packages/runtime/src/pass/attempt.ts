import { formatTime } from "@watch/core/internal";
import { beginAttempt, failAttempt, type Move, openPending, tell } from "@watch/probe";
import { type Bookkeeping, nothingQueued } from "../books/bookkeeping.ts";
import type { Decision } from "../books/books.ts";
import type { Wake } from "../books/journal.ts";
import { joinReasons, type Reason } from "../books/reason.ts";
import { applyPings } from "../pings/pinging.ts";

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
