import type { Line } from "@watch/core";
import { clip, DAY, type Edit, formatTime, tag } from "@watch/core/internal";
import { beginAttempt, changeText, expectOutcome } from "@watch/probe";
import * as z from "zod/mini";
import type { Planned } from "../model/action.ts";
import { type Bookkeeping, type Decision, type InterventionRecord, withEdits } from "../model/bookkeeping.ts";
import {
  describeAction,
  type Identity,
  interventionKey,
  MAX_KEPT,
  type NotRun,
  type OpenIntervention,
  same,
} from "../model/intervention.ts";
import { withForbidden } from "./lifts.ts";
import { fittedLine } from "./own-lines.ts";
import type { PingRequest } from "./pings.ts";

const KEPT_FOR = 30 * DAY;
/** The most interventions that one outcome reports on. */
const MAX_ACTED = 20;
const BLOCKED = "watch:interrupted:";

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
  { action, subject, per = 0, final, declared }: Planned,
  { runningUntil, approval }: { runningUntil: number | undefined; approval: string | undefined },
  now: number,
): Decision {
  const wake = book.wake ? { id: book.wake.id, attempt: book.wake.attempt } : undefined;
  const record = {
    action,
    subject,
    at: now,
    state: "open",
    wake,
    runningUntil,
    keepUntil: now + Math.max(KEPT_FOR, per, declared?.per ?? 0),
  } as const;
  const surplus = book.interventions.length - MAX_KEPT;
  const kept = book.interventions.filter(
    (old, index) =>
      old.state === "open" || (wake && old.wake?.id === wake.id) || (old.keepUntil > now && index > surplus),
  );
  // It is running, so whatever once forbade it is known to be lifted.
  const forbidden = book.forbidden.filter((refused) => !same(record)(refused));
  return {
    book: withEdits({ ...book, forbidden, interventions: [...kept, record] }, [
      interventionLine(record, book.watch),
    ]),
    journal: [
      {
        event: "intervention",
        action,
        subject,
        outcome: "began",
        ...(approval !== undefined && { approval }),
        ...(final && { reason: `It is final, approved by ${final.approvedBy}.` }),
      },
    ],
  };
}

/** Journals an intervention that did not run, and watches any prohibition that refused it. */
export function noteStopped(
  before: Bookkeeping,
  call: Identity,
  stopped: NotRun,
): Decision & { stopped: NotRun } {
  const { action, subject } = call;
  const forbidden = stopped.outcome === "refused" && stopped.code === "prohibition";
  const book = forbidden ? withForbidden(before, stopped.by, call) : before;
  return {
    book,
    stopped,
    lazy: book === before,
    journal: [{ event: "intervention", action, subject, ...stopped }],
  };
}

/** Whether another process is running this intervention, and has said so lately. */
export function isRunning({ interventions }: Bookkeeping, identity: Identity, now: number): boolean {
  const record = interventions.findLast(same(identity));
  return record?.state === "open" && (record.runningUntil ?? 0) > now;
}

export function markRunning(
  book: Bookkeeping,
  identity: Identity,
  runningUntil: number | undefined,
): Decision {
  const record = book.interventions.findLast(same(identity));
  if (record?.state !== "open") return { book, lazy: true };
  return {
    book: {
      ...book,
      interventions: book.interventions.map((one) => (one === record ? { ...one, runningUntil } : one)),
    },
  };
}

/** What an intervention is being done about, for the pass record. */
export function conditionOf({ wake }: Bookkeeping): string {
  if (!wake) return "no wake was pending";
  const changes = beginAttempt(wake, []).changes.map(
    (change) => `${change.check}: ${changeText(change, 120)}`,
  );
  const [first] = wake.reasons;
  return clip(changes.join("; ") || first?.reason || first?.event || "", 300);
}

/** The commit after it has run. The checks that it affects will report its outcome. */
export function closeIntervention(
  book: Bookkeeping,
  request: Planned,
  ended: { error?: string; condition: string },
  now: number,
): Decision {
  const { action, subject, affects = Object.keys(book.profile.checks) } = request;
  const error = ended.error === undefined ? undefined : clip(ended.error, 500);
  const outcome = error === undefined ? "done" : "failed";
  const at = book.interventions.findLastIndex(same(request));
  const interventions = book.interventions.map((record, index) =>
    index === at ? ({ ...record, state: outcome, error, runningUntil: undefined } as const) : record,
  );
  const awaited = affects.some((check) => Object.hasOwn(book.gate.tracks, check));
  const acted = awaited
    ? [...book.acted.slice(1 - MAX_ACTED), { action, subject, outcome, condition: ended.condition } as const]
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

/**
 * A declared action whose end was never recorded does not run again until someone has looked. A model cannot close it,
 * so the operator is told, or the action would stay blocked unseen.
 */
export function blockedActionPings(book: Bookkeeping, now: number): PingRequest[] {
  const { watch, profile, interventions, pings } = book;
  const blocked = interventions.filter(
    (record) =>
      record.state === "open" &&
      (record.runningUntil ?? 0) <= now &&
      Object.hasOwn(profile.actions ?? {}, record.action),
  );
  const keyOf = (record: Identity) => BLOCKED + tag(interventionKey(record));
  const keys = blocked.map(keyOf);
  const cleared = pings.incidents
    .map(({ message }) => message.key)
    .filter((key) => key.startsWith(BLOCKED) && !keys.includes(key));
  return [
    ...cleared.map((key): PingRequest => ({ type: "resolve", key, options: { silent: true } })),
    ...blocked.map((record): PingRequest => {
      const what = describeAction(record);
      const report = `${what} was interrupted, and may or may not have run. It will not run again until you have checked, and retired the line ${interventionKey(record)} with \`watchctl ledger retire ${watch} KEY\`.`;
      const evidence = [{ subject: what, value: "outcome unknown", source: "the ledger", at: record.at }];
      return { type: "raise", draft: { key: keyOf(record), report, evidence } };
    }),
  ];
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
