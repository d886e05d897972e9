import { type Board, typedChanges } from "../board.ts";
import type { Entry } from "../journal.ts";
import { decidePing, type PingRequest } from "../pinging.ts";
import type { Run } from "../run.ts";
import type { Attempt } from "./attempt.ts";
import type { Yield } from "./complete.ts";
import type { Pass, Pinged } from "./pass.ts";

/** The `pass` that `act` is given. It answers from scratch copies, and collects what is asked into `yielded`. */
export function createPass(
  { books }: Run,
  { wake, moves }: Attempt,
  board: Board,
  yielded: Yield,
  refusals: Entry[],
  signal: AbortSignal,
): Pass {
  let { pings } = books.book;
  const request = (asked: PingRequest): Pinged =>
    decidePing(pings, asked, books.clock.now())
      .map(({ pings: next, reason, id }) => {
        pings = next;
        yielded.pings.push(asked);
        return { reason, id };
      })
      .orTee(({ code, message }) => refusals.push({ event: "refused", what: "ping", code, reason: message }));

  return {
    id: wake.id,
    attempt: wake.attempt,
    reasons: wake.reasons,
    board,
    changes: typedChanges(moves, wake.changes),
    signal,
    ping: (draft) => request({ type: "raise", draft }),
    notify: (draft) => request({ type: "notify", draft }),
    resolve(...keys) {
      for (const key of keys) request({ type: "resolve", key });
    },
  };
}
