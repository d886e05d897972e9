import { codeOf, messageOf, orThrow, within } from "@watch/core/internal";
import { boardOf } from "../board.ts";
import type { Bookkeeping } from "../bookkeeping.ts";
import type { Entry, Wake } from "../journal.ts";
import { syncLedger } from "../ledger-sync.ts";
import type { Reason } from "../reason.ts";
import type { Run } from "../run.ts";
import { failedAttempt, openAttempt } from "./attempt.ts";
import { completePass, emptyYield } from "./complete.ts";
import { createPass } from "./create-pass.ts";

export type WakeHandler = (wake: Wake, context: { signal: AbortSignal }) => unknown;

export function passDueAt(book: Bookkeeping): number | undefined {
  if (book.end) return undefined;
  if (book.wake) return book.wake.retryAt;
  return book.queued.reasons.length > 0 ? 0 : book.heartbeatAt;
}

export async function runPass(run: Run, onWake: WakeHandler | undefined): Promise<void> {
  const { runbook, books, poller, signal } = run;
  const { clock } = books;
  const startedAt = clock.now();
  orThrow(await syncLedger(books));

  const { wake, queued, polledAt, profile } = books.book;
  const woken = !wake && queued.moves.length > 0 ? (profile.interval ?? 0) : 0;
  if (profile.interval !== null && (polledAt === null || polledAt < startedAt - woken))
    await poller.poll(run);
  if (signal.aborted || books.book.end) return;

  const { attempt } = await books.update((book, now) => {
    const first: Reason[] =
      runbook.act && book.passedAt === null ? [{ event: "start", reason: "the first pass" }] : [];
    return openAttempt(book, first, runbook.timeout, now);
  });
  const board = boardOf(
    attempt?.gate ?? books.book.gate,
    profile.checks,
    poller.latest,
    attempt?.moves ?? [],
  );
  const yielded = emptyYield();
  const refusals: Entry[] = [];
  try {
    if (attempt) {
      await within({ what: "The handler", timeout: runbook.timeout, clock, signal }, async (signal) => {
        await onWake?.(attempt.wake, { signal });
        await runbook.act?.(createPass(run, attempt, board, yielded, refusals, signal));
      });
    }
  } catch (thrown) {
    const stopped = signal.aborted && codeOf(thrown) === "stopped";
    await books.update((book, now) =>
      stopped ? { book: { ...book, lease: null } } : failedAttempt(book, messageOf(thrown), now),
    );
    return;
  } finally {
    await books.note(refusals);
  }
  await books.update((book, now) => (book.end ? { book } : completePass(book, board, yielded, now)));
  await syncLedger(books);
}
