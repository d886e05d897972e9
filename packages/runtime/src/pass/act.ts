import { orThrow, parseDuration, type WatchError } from "@watch/core";
import { hideCredentials, SECOND, validate } from "@watch/core/internal";
import type { Row } from "@watch/measure";
import * as z from "zod/mini";
import type { Entry } from "../books/journal.ts";
import { sendLine } from "../ledger/ledger-store.ts";
import { meters } from "../measuring/own-evidence.ts";
import type { Run } from "../running/run.ts";
import type { Attempt } from "./attempt.ts";
import type { Begun } from "./begin.ts";
import { typedChanges } from "./board.ts";
import type { Yield } from "./complete.ts";
import { carryOut, conditionOf } from "./intervene.ts";
import { openInterventions } from "./intervention-records.ts";
import { readMemo, writeMemo } from "./memo.ts";
import type { Pass } from "./pass.ts";
import { scratchLedger } from "./scratch-ledger.ts";
import { scratchPings } from "./scratch-pings.ts";

/** Any sooner, and an `act` that always follows up would never let the process rest. */
const SOONEST_FOLLOW_UP = SECOND;

/** Runs `act`, and gives what it asked for. Its `pass` answers from scratch copies, so a late call changes nothing. */
export async function act(
  run: Run,
  begun: Begun,
  { wake, moves }: Attempt,
  metered: Row[],
  signal: AbortSignal,
): Promise<Yield> {
  const { runbook, books, clock, home, options } = run;
  const { book } = books;
  const refusals: Entry[] = [];
  const refused = (what: string, { code, message }: WatchError) =>
    refusals.push({ event: "refused", what, code, reason: message });
  const ledger = scratchLedger(run, begun, refused);
  const pings = scratchPings(run, refused);
  const next: Pick<Yield, "followUps" | "placed" | "quiet"> = { followUps: [] };
  const interventions: Promise<unknown>[] = [];

  const pass: Pass = {
    id: wake.id,
    attempt: wake.attempt,
    now: new Date(wake.at),
    reasons: wake.reasons,
    board: begun.board,
    changes: typedChanges(moves, wake.changes),
    answers: wake.reasons.flatMap((reason) => (reason.event === "answer" ? [reason.answer] : [])),
    openInterventions: openInterventions(book),
    openPings: book.pings.incidents.map(({ message: { key, id, expiresAt }, answer = null }) => ({
      key,
      id,
      answer,
      expired: !answer && Date.parse(expiresAt ?? "") <= Date.parse(wake.at),
    })),
    dispatches: begun.remeasured.dispatches ?? [],
    memo: readMemo(runbook, book.memo),
    deps: options.deps,
    signal,
    ...ledger.methods,
    ...pings.methods,
    ...meters(run, wake.id, metered, refused, signal),
    warn: (what, reason) => void refusals.push({ event: "warning", what, reason: hideCredentials(reason) }),

    intervene(intervention, work) {
      const recorded = ledger.edits.flatMap(({ line }) => (line?.kind === "standing" ? [line] : []));
      const retired = ledger.edits.flatMap(({ key, line }) => (line ? [] : [key]));
      const setting = { signal, token: begun.token, condition: conditionOf(wake), recorded, retired };
      const result = carryOut(run, setting, intervention, work);
      interventions.push(result.catch(() => undefined));
      return result;
    },
    followUp(after, note) {
      const at = clock.now() + Math.max(SOONEST_FOLLOW_UP, orThrow(parseDuration(after)));
      next.followUps = [...next.followUps, { at, note: note?.slice(0, 500) }];
    },
    place(board) {
      next.placed = orThrow(validate(z.enum(["static", "active"]), board, "bad-pace", "place"));
    },
    quiet() {
      next.quiet = true;
    },
  };

  try {
    await runbook.act?.(pass);
    await Promise.all(interventions);
  } finally {
    await books.note(refusals.splice(0));
  }
  signal.throwIfAborted();
  const memo = writeMemo(runbook, pass.memo);
  const yielded = { ...next, edits: [...ledger.edits], pings: [...pings.requests], memo };
  for (const { destination, line } of [...ledger.sent])
    await sendLine(home, destination, { fields: {}, ...line }, clock.now());
  return yielded;
}
