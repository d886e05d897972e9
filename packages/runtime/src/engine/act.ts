import {
  type Clock,
  linesOf,
  orThrow,
  parseDuration,
  type Refusal,
  type RuleSet,
  type WatchError,
} from "@watch/core";
import {
  clip,
  decideRecord,
  decideRetire,
  type Edit,
  formatTime,
  type Hide,
  hideIn,
  messageOf,
  ofClass,
  SECOND,
  validate,
  within,
} from "@watch/core/internal";
import type { Row } from "@watch/measure";
import type { PingKey, ResolveOptions } from "@watch/ping";
import * as z from "zod/mini";
import { openInterventions } from "../decide/interventions.ts";
import type { Attempt, Effects } from "../decide/pass.ts";
import {
  answersIn,
  applyPings,
  decidePing,
  isOwnPing,
  type PingRequest,
  requestWithoutSecrets,
} from "../decide/pings.ts";
import { passLine } from "../decide/standing.ts";
import type { ActionCall } from "../model/action.ts";
import type { Bookkeeping } from "../model/bookkeeping.ts";
import type { Intervention, InterventionResult } from "../model/intervention.ts";
import type { Entry } from "../model/journal.ts";
import { readMemo, writeMemo } from "../model/memo.ts";
import type { Pass, PassLine, Pinged } from "../model/pass.ts";
import type { Runbook } from "../model/runbook.ts";
import type { WakeContext } from "../ports/options.ts";
import type { Interventions, Work } from "./intervene.ts";
import { ledgerOf, sendLine } from "./ledger.ts";
import type { Meter } from "./meter.ts";
import type { OpenPass } from "./pass.ts";
import type { Writer } from "./writer.ts";

/** Any sooner, and an `act` that always follows up would never let the process rest. */
const SOONEST_FOLLOW_UP = SECOND;

/** Journals that something which `act` asked for was not done, and passes the error on. */
type Refuse = <Failure extends WatchError>(what: string, error: Failure) => Failure;

interface Surroundings {
  writer: Writer;
  interventions: Interventions;
  deps: unknown;
  meter: Meter;
  context: Omit<WakeContext, "signal">;
  signal: AbortSignal;
  hide: Hide;
}

/** Runs `act`, and gives what it asked for. Its `pass` answers from scratch copies, so a late call changes nothing. */
export async function act(
  runbook: Pick<Runbook, "act" | "memo" | "pingRules" | "rules" | "actions">,
  opened: OpenPass & { attempt: Attempt },
  { writer, interventions, meter, context, deps, signal, hide }: Surroundings,
): Promise<Effects> {
  const { book, clock } = writer;
  const { wake } = opened.attempt;
  const notes: Entry[] = [];
  const refuse: Refuse = (what, error) => {
    notes.push({ event: "refused", what, code: error.code, reason: error.message });
    return error;
  };
  const ledger = scratchLedger(opened, book, runbook.rules, clock, refuse, hide);
  const pings = scratchPings(writer, runbook.pingRules, refuse, hide);
  const next: Pick<Effects, "followUps" | "placed" | "quiet"> = {};
  const started: Promise<unknown>[] = [];

  function intervene(call: ActionCall): Promise<InterventionResult>;
  function intervene<Value>(call: Intervention, work: Work<Value>): Promise<InterventionResult<Value>>;
  function intervene(call: ActionCall, work?: Work<unknown>): Promise<InterventionResult> {
    const result = interventions.run(call, work, {
      signal,
      token: opened.lease.token,
      edits: [...ledger.edits],
    });
    started.push(result.catch(() => undefined));
    return result;
  }

  const pass: Pass = {
    id: wake.id,
    attempt: wake.attempt,
    now: new Date(wake.at),
    reasons: wake.reasons,
    ...opened.untouched(),
    answers: answersIn(wake),
    openInterventions: openInterventions(book),
    openPings: context.openPings,
    brief: context.brief,
    actions: Object.fromEntries(
      Object.entries(runbook.actions).map(([name, { description, subjects, input }]) => [
        name,
        { description, subjects: subjects?.slice(), input },
      ]),
    ),
    dispatches: opened.remeasured.dispatches ?? [],
    memo: readMemo(runbook, book.memo),
    deps,
    signal,
    ...ledger.methods,
    ...pings.methods,
    spend: (spend) => context.spend(spend).mapErr((error) => refuse("spend", error)),
    withinBudget: () => meter.withinBudget(),
    hop: hopTimer(clock, signal, hide, (row) =>
      meter.add({ ...row, type: "hop", ask: wake.id }).mapErr((error) => refuse("hop", error)),
    ),
    warn: (what, reason) => void notes.push({ event: "warning", what, reason: hide(reason) }),

    intervene,
    followUp(after, note) {
      const at = clock.now() + Math.max(SOONEST_FOLLOW_UP, orThrow(parseDuration(after)));
      next.followUps = [...(next.followUps ?? []), { at, note: note?.slice(0, 500) }];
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
    await Promise.all(started);
  } finally {
    await writer.note(notes.splice(0));
  }
  signal.throwIfAborted();
  const effects = {
    ...next,
    edits: [...ledger.edits],
    pings: [...pings.requests],
    memo: writeMemo(runbook, pass.memo),
  };
  for (const { destination, line } of [...ledger.refused])
    await sendLine(ledgerOf(writer, runbook), destination, { fields: {}, ...line }, clock.now());
  return effects;
}

/** The fields of a line that are matched against something, and so must stay as they are. */
const LINE_NAMES = [
  "key",
  "class",
  "kind",
  "while",
  "forbids",
  "commands",
  "cites",
  "source",
  "by",
  "about",
  "evidence",
];

/** The ledger as `act` sees it: its own edits show at once, and reach the file only through the commit. */
function scratchLedger(
  { ledger, remeasured }: OpenPass,
  book: Bookkeeping,
  rules: RuleSet<unknown>,
  clock: Clock,
  refuse: Refuse,
  hide: Hide,
) {
  const byKey = new Map(linesOf(ledger).map((line) => [line.key, line]));
  const edits: Edit[] = [];
  const refused: Refusal[] = [];

  function lines(): PassLine[];
  function lines<Fields>(name: string): PassLine<Fields>[];
  function lines(name?: string): PassLine[] {
    const all = [...byKey.values()].map((line) => passLine(line, remeasured, book));
    return name === undefined ? all : ofClass(all, name, rules);
  }

  const methods: Pick<Pass, "lines" | "record" | "retire"> = {
    lines,
    record: (draft) =>
      decideRecord((key) => byKey.get(key), hideIn(draft, hide, LINE_NAMES), clock.now(), rules)
        .map(({ edit, ...placed }) => {
          byKey.set(edit.key, placed.line);
          edits.push(edit);
          return placed;
        })
        .mapErr((refusal) => {
          refused.push(refusal);
          return refuse(String(draft?.key), refusal);
        }),
    retire: (key, { by } = {}) =>
      decideRetire(byKey.get(key), key, by)
        .andTee(() => byKey.delete(key))
        .andTee((edit) => edits.push(edit))
        .map(() => undefined)
        .mapErr((error) => refuse(key, error)),
  };
  return { methods, edits, refused };
}

/** The pings as `act` sees them: each call is answered at once, and decided again at the commit. */
function scratchPings(writer: Writer, rules: Runbook["pingRules"], refuse: Refuse, hide: Hide) {
  let { pings, pings: stored } = writer.book;
  const requests: PingRequest[] = [];

  const request = (given: PingRequest): Pinged => {
    const asked = requestWithoutSecrets(given, hide);
    const { book, clock } = writer;
    const at = clock.now();
    // An ask for approval is committed in mid-pass, and takes the next id.
    if (book.pings.issued !== stored.issued)
      [stored, pings] = [book.pings, applyPings(book, requests, at).book.pings];
    return decidePing({ ...book, pings }, asked, at, isOwnPing(given) ? undefined : rules)
      .map(({ pings: next, reason, id, warnings }) => {
        pings = next;
        requests.push({ ...asked, at });
        return { reason, id, ...(warnings?.length && { warnings }) };
      })
      .mapErr((error) => refuse("ping", error));
  };
  const resolveWith = (options: ResolveOptions, ...keys: PingKey[]) => {
    for (const key of keys) request({ type: "resolve", key, options });
  };

  const methods: Pick<Pass, "ping" | "notify" | "resolve" | "resolveWith"> = {
    // Copied, because `act` may go on to change a draft and use it again.
    ping: (draft) => request({ type: "raise", draft: { ...draft } }),
    notify: (draft) => request({ type: "notify", draft: { ...draft } }),
    resolve: (...keys) => resolveWith({}, ...keys),
    resolveWith,
  };
  return { methods, requests };
}

const MAX_DETAIL = 2000;

function hopTimer(
  clock: Clock,
  signal: AbortSignal,
  hide: Hide,
  record: (row: Omit<Extract<Row, { type: "hop" }>, "type" | "ask">) => void,
): Pass["hop"] {
  return async (name, work, { timeout, detail } = {}) => {
    const limit = timeout && { what: name, timeout: orThrow(parseDuration(timeout)), clock, signal };
    const startedAt = clock.now();
    const finish = (ok: boolean, said: string | undefined) =>
      record({
        name,
        startedAt: formatTime(startedAt),
        ms: Math.max(0, clock.now() - startedAt),
        ok,
        ...(said && { detail: clip(hide(said), MAX_DETAIL) }),
      });
    try {
      const value = await (limit ? within(limit, work) : work(signal));
      finish(true, detail?.(value));
      return value;
    } catch (thrown) {
      finish(false, detail && messageOf(thrown));
      throw thrown;
    }
  };
}
