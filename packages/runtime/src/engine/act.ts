import { type DraftBasics, linesOf, orThrow, parseDuration, type WatchError } from "@watch/core";
import {
  decideRecord,
  decideRetire,
  type Edit,
  hideCredentials,
  ofClass,
  SECOND,
  validate,
} from "@watch/core/internal";
import type { Row } from "@watch/measure";
import type { PingKey, ResolveOptions } from "@watch/ping";
import * as z from "zod/mini";
import { typedChanges } from "../decide/board.ts";
import { openInterventions } from "../decide/interventions.ts";
import type { Attempt, Effects } from "../decide/pass.ts";
import { decidePing, type PingRequest } from "../decide/pings.ts";
import { passLine } from "../decide/standing.ts";
import type { Entry } from "../model/journal.ts";
import { readMemo, writeMemo } from "../model/memo.ts";
import type { Pass, PassLine, Pinged } from "../model/pass.ts";
import { meters } from "./evidence.ts";
import { carryOut, conditionOf } from "./intervene.ts";
import { sendLine } from "./ledger.ts";
import type { Begun } from "./pass.ts";
import type { Run } from "./watch.ts";

/** Any sooner, and an `act` that always follows up would never let the process rest. */
const SOONEST_FOLLOW_UP = SECOND;

/** Runs `act`, and gives what it asked for. Its `pass` answers from scratch copies, so a late call changes nothing. */
export async function act(
  run: Run,
  begun: Begun,
  { wake, moves }: Attempt,
  metered: Row[],
  signal: AbortSignal,
): Promise<Effects> {
  const { runbook, writer, clock, home, options } = run;
  const { book } = writer;
  const refusals: Entry[] = [];
  const refused = (what: string, { code, message }: WatchError) =>
    refusals.push({ event: "refused", what, code, reason: message });
  const ledger = scratchLedger(run, begun, refused);
  const pings = scratchPings(run, refused);
  const next: Pick<Effects, "followUps" | "placed" | "quiet"> = { followUps: [] };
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
    await writer.note(refusals.splice(0));
  }
  signal.throwIfAborted();
  const memo = writeMemo(runbook, pass.memo);
  const effects = { ...next, edits: [...ledger.edits], pings: [...pings.requests], memo };
  for (const { destination, line } of [...ledger.sent])
    await sendLine(home, destination, { fields: {}, ...line }, clock.now());
  return effects;
}

export interface ScratchLedger {
  methods: Pick<Pass, "lines" | "record" | "retire">;
  edits: readonly Edit[];
  /** The refused lines, each with its home. */
  sent: readonly { destination: string; line: DraftBasics }[];
}

/** The ledger as `act` sees it: its own edits show at once, and reach the file only through the commit. */
export function scratchLedger(
  { runbook: { rules }, writer: { book }, clock }: Run,
  { ledger, remeasured }: Begun,
  refused: (what: string, error: WatchError) => void,
): ScratchLedger {
  const byKey = new Map(linesOf(ledger).map((line) => [line.key, line]));
  const edits: Edit[] = [];
  const sent: ScratchLedger["sent"][number][] = [];

  function lines(): PassLine[];
  function lines<Fields>(name: string): PassLine<Fields>[];
  function lines(name?: string): PassLine[] {
    const all = [...byKey.values()].map((line) => passLine(line, remeasured, book));
    return name === undefined ? all : ofClass(all, name, rules);
  }

  const methods: ScratchLedger["methods"] = {
    lines,
    record: (draft) =>
      decideRecord((key) => byKey.get(key), draft, clock.now(), rules)
        .map(({ edit, ...placed }) => {
          byKey.set(edit.key, placed.line);
          edits.push(edit);
          return placed;
        })
        .mapErr(
          noting((refusal) => {
            refused(String(draft?.key), refusal);
            sent.push(refusal);
          }),
        ),
    retire: (key, { by } = {}) =>
      decideRetire(byKey.get(key), key, by)
        .andTee(() => byKey.delete(key))
        .andTee((edit) => edits.push(edit))
        .map(() => undefined)
        .mapErr(noting((error) => refused(key, error))),
  };
  return { methods, edits, sent };
}

export interface ScratchPings {
  methods: Pick<Pass, "ping" | "notify" | "resolve" | "resolveWith">;
  requests: readonly PingRequest[];
}

/** The pings as `act` sees them: each call is answered at once, and decided again at the commit. */
export function scratchPings(
  { writer: { book }, clock }: Run,
  refused: (what: string, error: WatchError) => void,
): ScratchPings {
  let { pings } = book;
  const requests: PingRequest[] = [];

  const request = (asked: PingRequest): Pinged => {
    const at = clock.now();
    return decidePing({ pings, gap: book.gap }, asked, at)
      .map(({ pings: next, reason, id, warnings }) => {
        pings = next;
        requests.push({ ...asked, at });
        return { reason, id, ...(warnings?.length && { warnings }) };
      })
      .mapErr(noting((error) => refused("ping", error)));
  };
  const resolveWith = (options: ResolveOptions, ...keys: PingKey[]) => {
    for (const key of keys) request({ type: "resolve", key, options });
  };

  return {
    requests,
    methods: {
      // Copied, because `act` may go on to change a draft and use it again.
      ping: (draft) => request({ type: "raise", draft: { ...draft } }),
      notify: (draft) => request({ type: "notify", draft: { ...draft } }),
      resolve: (...keys) => resolveWith({}, ...keys),
      resolveWith,
    },
  };
}

/** For `mapErr`: shows an error to `note`, and passes it on. */
export function noting<Failure>(note: (error: Failure) => void): (error: Failure) => Failure {
  return (error) => {
    note(error);
    return error;
  };
}
