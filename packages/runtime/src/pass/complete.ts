import type { Edit } from "@watch/core/internal";
import type { Board } from "../board.ts";
import type { Bookkeeping } from "../bookkeeping.ts";
import type { Decision } from "../books.ts";
import { applyPings, type PingRequest } from "../pinging.ts";
import { nextSlot } from "../polling.ts";
import { isFinal } from "../reason.ts";
import { HANDLER_FAILING } from "./attempt.ts";
import { boardLines } from "./own-lines.ts";

/** All that a handler asked for. It is committed at once, or not at all. */
export interface Yield {
  edits: Edit[];
  pings: PingRequest[];
}

export const emptyYield = (): Yield => ({ edits: [], pings: [] });

/** The commit that ends a pass: its edits, its pings and the told state, and then the next wake. */
export function completePass(book: Bookkeeping, board: Board, yielded: Yield, now: number): Decision {
  const { wake } = book;
  const final = wake?.reasons.find(isFinal);
  const pinged = applyPings(book, [...yielded.pings, { type: "resolve", key: HANDLER_FAILING }], now);
  return {
    book: {
      ...pinged.book,
      wake: null,
      lease: null,
      end: final ? { ...final, at: now } : null,
      passedAt: now,
      heartbeatAt:
        now < book.heartbeatAt ? book.heartbeatAt : nextSlot(book.heartbeatAt, book.profile.heartbeat, now),
      quietStreak: wake ? 0 : book.quietStreak + 1,
      edits: [...pinged.book.edits, ...boardLines(board), ...yielded.edits],
    },
    journal: [...pinged.journal, { event: "pass", quiet: !wake, ...(wake && { id: wake.id }) }],
  };
}
