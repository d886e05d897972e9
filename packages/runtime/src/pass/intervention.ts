import {
  binds,
  type Conditions,
  checkDoor,
  type Door,
  type Duration,
  forbids,
  formatDuration,
  type Line,
  type StandingLine,
} from "@watch/core";
import {
  clip,
  count,
  DAY,
  type Edit,
  formatTime,
  ownKey,
  positiveDurationSchema,
  wordsOf,
} from "@watch/core/internal";
import { expectOutcome } from "@watch/probe";
import * as z from "zod/mini";
import { type Bookkeeping, type InterventionRecord, withEdits } from "../bookkeeping.ts";
import type { Decision } from "../books.ts";
import { fittedLine } from "./own-lines.ts";
import type { JudgedDispatch } from "./remeasure.ts";

const KEPT_FOR = 30 * DAY;
const MAX_KEPT = 1000;

/** An action on the watched system. Its action and its subject together are its identity. */
export interface Intervention<Check = string> extends Door {
  subject?: string | undefined;
  /** The most runs of this action on this subject in any `per`. */
  limit?: number | undefined;
  per?: Duration | undefined;
  /** The checks that should show its effect. Default: all. */
  affects?: readonly Check[] | undefined;
  /** Whether it kills the dispatch `subject` for stalling. A kill of a dispatch is taken to, unless this is `false`. */
  stalled?: boolean | undefined;
}

const name = z.string().check(z.regex(/\S/, "must not be blank"), z.maxLength(200));

export const requestSchema = z
  .strictObject({
    action: name,
    subject: z.optional(name),
    limit: z.optional(z.int().check(z.gte(1), z.lte(MAX_KEPT))),
    per: z.optional(positiveDurationSchema),
    affects: z.optional(z.array(z.string())),
    stalled: z.optional(z.boolean()),
    oneWay: z.optional(z.boolean()),
    afterwards: z.optional(z.string()),
    removes: z.optional(z.union([z.string(), z.array(z.string())])),
    final: z.optional(z.strictObject({ approvedBy: name })),
  })
  .check(
    z.refine(
      ({ limit, per }) => (limit === undefined) === (per === undefined),
      'a limit and its period go together, such as limit: 1, per: "6h"',
    ),
  );
export type Request = z.infer<typeof requestSchema>;

/** Why an intervention did not run. `by` is the key of the prohibition, or the rule, that refused it. */
export type NotRun =
  | { outcome: "refused"; reason: string; by: string }
  | { outcome: "failed" | "already-done" | "unknown-outcome"; reason: string };

export type InterventionResult<Value = unknown> = { outcome: "done"; reason: string; value: Value } | NotRun;

type Identity = Pick<InterventionRecord, "action" | "subject">;

export const describeAction = ({ action, subject }: Identity) =>
  subject === undefined ? action : `${action} ${subject}`;
export const interventionKey = ({ action, subject }: Identity) =>
  ownKey("intervention", subject === undefined ? action : `${action}:${subject}`);
const same = (a: Identity) => (b: Identity) => a.action === b.action && a.subject === b.subject;

export interface Guards {
  standing: readonly StandingLine[];
  conditions: Conditions;
  dispatches: readonly JudgedDispatch[] | null;
}

/** What stops an intervention from running now, if anything does. */
export function obstacle(
  book: Bookkeeping,
  request: Request,
  guards: Guards,
  now: number,
): NotRun | undefined {
  const what = describeAction(request);
  const earlier = book.interventions.filter(same(request));
  const open = earlier.find(({ state }) => state === "open");
  if (open) {
    const reason = `${what} began at ${formatTime(open.at)}, and how it ended is not known. Find out, then retire ${interventionKey(open)}.`;
    return { outcome: "unknown-outcome", reason };
  }
  const ran = earlier.findLast(
    ({ wake, state }) =>
      wake && wake.id === book.wake?.id && wake.attempt < book.wake.attempt && state !== "closed",
  );
  if (ran?.state === "done")
    return { outcome: "already-done", reason: `${what} was done on an earlier attempt at this wake.` };
  if (ran)
    return { outcome: "failed", reason: ran.error ?? `${what} failed on an earlier attempt at this wake.` };

  const refused = (by: string, reason: string): NotRun => ({ outcome: "refused", by, reason });
  const prohibition = guards.standing.find(
    (line) => forbids(line, request) && binds(line, guards.conditions),
  );
  if (prohibition)
    return refused(prohibition.key, `${what} is forbidden by ${prohibition.key}: ${prohibition.text}`);
  const door = checkDoor({ ...request, oneWay: request.oneWay || request.stalled });
  if (door.isErr()) return refused(door.error.code, door.error.message);

  const dispatch = guards.dispatches?.find(({ id }) => id === request.subject);
  const forStalling =
    request.stalled ??
    (wordsOf(request.action).includes("kill") && (dispatch !== undefined || guards.dispatches === null));
  if (forStalling && dispatch?.verdict !== "wedged") {
    const state = dispatch ? `is ${dispatch.verdict}` : "is not a dispatch that could be listed";
    return refused(
      "not-wedged",
      `${request.subject} ${state}. Kill it for stalling only once it has been silent, and left a message unanswered.`,
    );
  }

  const { limit, per } = request;
  if (limit === undefined || per === undefined) return undefined;
  const blocking = earlier.filter(({ at }) => now - at < per).at(-limit);
  return (
    blocking &&
    refused(
      "limit",
      `${what} has run ${count(limit, "time")} in ${formatDuration(per)}, its limit. It can run again at ${formatTime(blocking.at + per)}.`,
    )
  );
}

export function interventionLine(record: InterventionRecord, watch: string): Edit {
  const { action, subject } = record;
  return fittedLine(() => ({
    key: interventionKey(record),
    class: "intervention",
    text: `${describeAction(record)} began, and how it ended is not recorded.`,
    evidence: formatTime(record.at),
    rederive: `watchctl report ${watch}`,
    fields: { action, ...(subject !== undefined && { subject }) },
  }));
}

/** The commit before an intervention runs. A crash after it leaves the outcome unknown. */
export function openIntervention(
  book: Bookkeeping,
  { action, subject, per = 0, final }: Request,
  now: number,
): Decision {
  const wake = book.lease && book.wake ? { id: book.wake.id, attempt: book.wake.attempt } : undefined;
  const record = {
    action,
    subject,
    at: now,
    state: "open",
    wake,
    keepUntil: now + Math.max(KEPT_FOR, per),
  } as const;
  const surplus = book.interventions.length - MAX_KEPT;
  const kept = book.interventions.filter(
    ({ state, keepUntil }, index) => state === "open" || (keepUntil > now && index > surplus),
  );
  return {
    book: withEdits({ ...book, interventions: [...kept, record] }, [interventionLine(record, book.watch)]),
    journal: [
      {
        event: "intervention",
        action,
        subject,
        outcome: "began",
        ...(final && { reason: `It is final, approved by ${final.approvedBy}.` }),
      },
    ],
  };
}

/** The commit after it has run. The checks that it affects will report its outcome. */
export function closeIntervention(
  book: Bookkeeping,
  request: Request,
  ended: { error?: string; condition: string },
  now: number,
): Decision {
  const { action, subject, affects = Object.keys(book.profile.checks) } = request;
  const error = ended.error === undefined ? undefined : clip(ended.error, 500);
  const outcome = error === undefined ? "done" : "failed";
  const at = book.interventions.findLastIndex(same(request));
  const interventions = book.interventions.map((record, index) =>
    index === at ? ({ ...record, state: outcome, error } as const) : record,
  );
  const awaited = affects.some((check) => Object.hasOwn(book.gate.tracks, check));
  const acted = awaited
    ? [...book.acted.slice(-19), { action, subject, outcome, condition: ended.condition } as const]
    : book.acted;
  const closed = { ...book, interventions, acted, gate: expectOutcome(book.gate, affects, now) };
  return {
    book: withEdits(closed, [{ key: interventionKey(request), line: null }]),
    journal: [{ event: "intervention", action, subject, outcome, reason: error }],
  };
}

/** Marks as dealt with the open interventions whose keys are picked. */
export function closeUnknown(book: Bookkeeping, picked: (key: string) => boolean): Bookkeeping {
  const isPicked = (record: InterventionRecord) => record.state === "open" && picked(interventionKey(record));
  if (!book.interventions.some(isPicked)) return book;
  return {
    ...book,
    interventions: book.interventions.map((record) =>
      isPicked(record) ? { ...record, state: "closed" } : record,
    ),
  };
}

const identitySchema = z.object({ action: z.string(), subject: z.optional(z.string()) });

/** The ledger says which are open: a person closes one by removing its line, and a line outlives the bookkeeping. */
export function reconcileInterventions(
  before: Bookkeeping,
  lines: readonly Line[],
  now: number,
): Bookkeeping {
  const listed = lines.filter((line) => line.class === "intervention");
  const book = closeUnknown(before, (key) => !listed.some((line) => line.key === key));
  const found = listed.flatMap((line): InterventionRecord[] => {
    const identity = identitySchema.safeParse(line.fields).data;
    if (!identity || interventionKey(identity) !== line.key) return [];
    if (book.interventions.some((record) => record.state === "open" && same(identity)(record))) return [];
    const at = Date.parse((line.kind === "situational" && line.evidence) || "") || now;
    return [{ ...identity, at, state: "open", keepUntil: now + KEPT_FOR }];
  });
  return found.length === 0 ? book : { ...book, interventions: [...book.interventions, ...found] };
}

export interface OpenIntervention extends Identity {
  /** Retire this line to close it. */
  key: string;
  at: string;
}

export function openInterventions({ interventions }: Bookkeeping): OpenIntervention[] {
  return interventions
    .filter(({ state }) => state === "open")
    .map((record) => ({
      key: interventionKey(record),
      action: record.action,
      subject: record.subject,
      at: formatTime(record.at),
    }));
}
