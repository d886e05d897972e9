import { type DraftBasics, linesOf, parseDuration, type WatchError } from "@watch/core";
import { decideRecord, decideRetire, orThrow, validate } from "@watch/core/internal";
import type { PingKey, ResolveOptions } from "@watch/ping";
import * as z from "zod/mini";
import { typedChanges } from "../board.ts";
import type { Entry } from "../journal.ts";
import { sendLine } from "../ledger-store.ts";
import { decidePing, type PingRequest } from "../pinging.ts";
import type { Run } from "../run.ts";
import type { Attempt } from "./attempt.ts";
import type { Begun } from "./begin.ts";
import { emptyYield, type Yield } from "./complete.ts";
import { conditionOf, intervene } from "./intervene.ts";
import { openInterventions } from "./intervention.ts";
import { readMemo, writeMemo } from "./memo.ts";
import type { Pass, PassLine, Pinged } from "./pass.ts";
import { ofClass, passLine } from "./pass-lines.ts";

/** Runs `act`, and gives what it asked for. Its `pass` answers from scratch copies, so a late call changes nothing. */
export async function act(
  run: Run,
  begun: Begun,
  { wake, moves }: Attempt,
  signal: AbortSignal,
): Promise<Yield> {
  const { runbook, books, clock, home, options } = run;
  const { book } = books;
  const yielded = emptyYield();
  const refusals: Entry[] = [];
  const sent: { destination: string; line: DraftBasics }[] = [];
  const interventions: Promise<unknown>[] = [];
  const lines = new Map(linesOf(begun.ledger).map((line) => [line.key, line]));
  const refused = (what: string) => (error: WatchError) =>
    refusals.push({ event: "refused", what, code: error.code, reason: error.message });

  let { pings } = book;
  const request = (asked: PingRequest): Pinged =>
    decidePing({ pings, gap: book.gap }, asked, clock.now())
      .map(({ pings: next, reason, id }) => {
        pings = next;
        yielded.pings.push({ ...asked, at: clock.now() });
        return { reason, id };
      })
      .orTee(refused("ping"));
  const resolveWith = (options: ResolveOptions, ...keys: PingKey[]) => {
    for (const key of keys) request({ type: "resolve", key, options });
  };

  function passLines(): PassLine[];
  function passLines<Fields>(name: string): PassLine<Fields>[];
  function passLines(name?: string): PassLine[] {
    const all = [...lines.values()].map((line) => passLine(line, begun.remeasured, book));
    return name === undefined ? all : ofClass(all, name, runbook.rules);
  }

  const pass: Pass = {
    id: wake.id,
    attempt: wake.attempt,
    now: new Date(wake.at),
    reasons: wake.reasons,
    board: begun.board,
    changes: typedChanges(moves, wake.changes),
    answers: wake.reasons.flatMap((reason) => (reason.event === "answer" ? [reason.answer] : [])),
    openInterventions: openInterventions(book),
    openPings: book.pings.incidents.map(({ message }) => message.key),
    dispatches: begun.remeasured.dispatches ?? [],
    memo: readMemo(runbook, book.memo),
    deps: options.deps,
    signal,

    lines: passLines,
    record: (draft) =>
      decideRecord((key) => lines.get(key), draft, clock.now(), runbook.rules)
        .map(({ edit, ...placed }) => {
          lines.set(edit.key, placed.line);
          yielded.edits.push(edit);
          return placed;
        })
        .orTee(refused(String(draft?.key)))
        .orTee((refusal) => sent.push(refusal)),
    retire: (key, { by } = {}) =>
      decideRetire(lines.get(key), key, by)
        .andTee(() => lines.delete(key))
        .map((edit) => void yielded.edits.push(edit))
        .orTee(refused(key)),

    ping: (draft) => request({ type: "raise", draft }),
    notify: (draft) => request({ type: "notify", draft }),
    resolve: (...keys) => resolveWith({}, ...keys),
    resolveWith,

    intervene(intervention, work) {
      const recorded = yielded.edits.flatMap(({ line }) => (line?.kind === "standing" ? [line] : []));
      const retired = yielded.edits.flatMap(({ key, line }) => (line ? [] : [key]));
      const setting = { signal, token: begun.token, condition: conditionOf(wake), recorded, retired };
      const result = intervene(run, setting, intervention, work);
      interventions.push(result.catch(() => undefined));
      return result;
    },

    followUp: (after, note) =>
      void yielded.followUps.push({
        at: clock.now() + orThrow(parseDuration(after)),
        note: note?.slice(0, 500),
      }),
    place(board) {
      yielded.placed = orThrow(validate(z.enum(["static", "active"]), board, "bad-pace", "place"));
    },
    quiet() {
      yielded.quiet = true;
    },
  };

  try {
    await runbook.act?.(pass);
    await Promise.all(interventions);
  } finally {
    await books.note(refusals.splice(0));
  }
  signal.throwIfAborted();
  const finished = {
    ...yielded,
    edits: [...yielded.edits],
    pings: [...yielded.pings],
    followUps: [...yielded.followUps],
  };
  for (const { destination, line } of sent)
    await sendLine(home, destination, { fields: {}, ...line }, clock.now());
  return { ...finished, memo: writeMemo(runbook, pass.memo) };
}
