import { editSchema, HOUR, jsonSchema } from "@watch/core/internal";
import { createPings, pingsSchema } from "@watch/ping";
import { createGate, gateSchema } from "@watch/probe";
import { cadenceSchema, pendingShape } from "@watch/probe/internal";
import * as z from "zod/mini";
import { inboxOptionsSchema } from "./inbox.ts";
import type { Entry } from "./journal.ts";
import { actedSchema, joinReasons, type Reason, reasonSchema } from "./reason.ts";

/** Format 2 is format 1 with parts in other documents: long texts, and the receipts of a burst of pings. */
export const BOOKKEEPING_FORMAT = 2;

const time = z.number();

/** What a reader needs to know of the runbook, so that `status` never loads its code. */
const profileSchema = z.object({
  /** The runbook's description. */
  goal: z.optional(z.string()),
  /** The usual time between polls, or `null` if there is none. */
  interval: z.nullable(z.number()),
  cadence: cadenceSchema,
  heartbeat: z.number(),
  /** Each check's source, in the runbook's order. */
  checks: z.record(z.string(), z.string()),
  /** The checks that are thresholds. */
  thresholds: z.array(z.string()),
  /** The checks that are inboxes. */
  inboxes: z.optional(z.record(z.string(), inboxOptionsSchema)),
  /** What a host's guard needs of the declared actions. One is `guarded` if it has an approval or a limit. */
  actions: z.optional(
    z.record(
      z.string(),
      z.object({
        command: z.optional(z.string()),
        commands: z.optional(z.array(z.string())),
        subjects: z.optional(z.array(z.string())),
        guarded: z.boolean(),
        approval: z.optional(z.boolean()),
      }),
    ),
  ),
  maxSpend: z.optional(z.string()),
  latency: z.optional(z.record(z.string(), z.partialRecord(z.enum(["chat", "work", "event"]), z.string()))),
});

const timersSchema = z.object({
  heartbeatAt: time,
  pacedAt: z.nullable(time),
  /** Whether `act` has placed the board active, and not yet static again. */
  active: z.boolean(),
  followUps: z.array(z.object({ at: time, note: z.optional(z.string()) })),
  schedules: z.array(z.object({ name: z.string(), cadence: cadenceSchema, at: time })),
});

const thresholdReadingSchema = z.object({
  name: z.string(),
  when: z.string(),
  metric: z.string(),
  state: z.string(),
  value: z.nullable(z.number()),
});
/** How one threshold stands. */
export type ThresholdReading = z.infer<typeof thresholdReadingSchema>;

/** A check, or an item of a set, that is told to be unhealthy. It has `evidence` if it is to be pinged. */
const unhealthySchema = z.object({
  name: z.string(),
  evidence: z.optional(
    z.object({ subject: z.string(), value: z.string(), source: z.string(), at: z.number() }),
  ),
});
export type Unhealthy = z.infer<typeof unhealthySchema>;

/** A change of a check, or of an item of a set, that is to be sent to the sinks. */
const changeNoticeSchema = z.object({
  check: z.string(),
  evidence: z.object({ subject: z.string(), value: z.string(), source: z.string(), at: z.number() }),
});
export type ChangeNotice = z.infer<typeof changeNoticeSchema>;

/** Held by the attempt that is running, so that one pass runs at a time. */
const leaseSchema = z.object({
  /** `awaiting` is a wake that was handed to an agent, which has not begun its pass yet. */
  holder: z.enum(["process", "awaiting", "agent"]),
  token: z.string(),
  until: time,
  /** Set on an `awaiting` wake that the owner had no handler to give to, until some process shows it to an agent. */
  unseen: z.optional(z.boolean()),
  /** What completing the pass will write and ping about the board that it was given, whichever process completes it. */
  board: z.optional(
    z.object({
      lines: z.array(editSchema),
      records: z.array(editSchema),
      thresholds: z.array(thresholdReadingSchema),
      unhealthy: z.optional(z.array(unhealthySchema)),
      notices: z.optional(z.array(changeNoticeSchema)),
    }),
  ),
});
export type Lease = z.infer<typeof leaseSchema>;

/** What the last pass measured beside the board. A difference from it is news. */
const measuredSchema = z.object({
  conditions: z.record(z.string(), z.nullable(z.boolean())),
  /** The hashes of the first and the last version seen of each cited document. */
  documents: z.array(z.object({ path: z.string(), first: z.string(), last: z.string() })),
  dispatches: z.array(z.object({ id: z.string(), verdict: z.string() })),
});

const interventionSchema = z.object({
  action: z.string(),
  subject: z.optional(z.string()),
  at: time,
  /** `closed` is one whose outcome was never known, and which someone has dealt with. */
  state: z.enum(["open", "done", "failed", "closed"]),
  error: z.optional(z.string()),
  wake: z.optional(z.object({ id: z.string(), attempt: z.int() })),
  /** Renewed while a process other than the owner runs it. Once it has passed, the outcome is unknown. */
  runningUntil: z.optional(time),
  /** Until then, a limit may still count it. */
  keepUntil: time,
});
export type InterventionRecord = z.infer<typeof interventionSchema>;

const approvalSchema = z.object({
  /** The key and the id of its ask. */
  key: z.string(),
  ping: z.string(),
  action: z.string(),
  subject: z.optional(z.string()),
  /** The command and the input that the operator was shown. */
  details: z.string(),
  /** The state of each check that must stand as it did. */
  board: z.record(z.string(), z.string()),
  expiresAt: time,
  answer: z.optional(z.object({ yes: z.boolean(), by: z.string() })),
});
/** An ask for one run of one action, from when it is sent until it is used, is withdrawn or expires. */
export type Approval = z.infer<typeof approvalSchema>;

/** The chassis's own state for one watch. Each write of it is one atomic commit. */
export const bookkeepingSchema = z.object({
  format: z.literal([1, BOOKKEEPING_FORMAT]),
  watch: z.string(),
  profile: profileSchema,
  armedAt: time,
  /** When it was last changed. A clock that reads earlier has gone back. */
  at: time,
  end: z.nullable(
    z.object({ event: z.enum(["done", "ended", "gone"]), reason: z.optional(z.string()), at: time }),
  ),
  /** Present if its last owner meant to stay, so that nothing polls once that one has gone. `tick` and a fleet leave none. */
  longLived: z.optional(
    z.object({
      stoppedAt: z.optional(time),
      /** When it loaded its runbook. It knows nothing of a file that was saved later. */
      loadedAt: z.optional(z.number()),
      /** Whether it gives the watch up to any other process that wants to run it. */
      yields: z.optional(z.boolean()),
    }),
  ),
  /** Another process has asked the owner to yield, and has until then to take the watch. */
  wantedUntil: z.optional(time),
  /** Where it was armed, and for which agent, if a follower may run it. */
  follow: z.optional(z.object({ place: z.string(), agent: z.optional(z.string()) })),

  gate: gateSchema,
  polls: z.int(),
  /** When the last poll finished. */
  polledAt: z.nullable(time),
  nextPollAt: z.nullable(time),
  /** Set when an event is pushed, or a pass ends with news held behind it. The next poll releases that news, so it is due at once. */
  newsHeld: z.optional(z.boolean()),
  /** Set while polls are gaining on a stream that is behind. The next is due as soon as no wake is pending. */
  gaining: z.optional(z.boolean()),
  /** For each inbox, the numbers of the last event that was pushed and of the last that a pass has handled. */
  inboxes: z.optional(z.record(z.string(), z.object({ pushed: z.int(), handled: z.int() }))),
  /** The last stretch of time in which polls were missed. */
  gap: z.nullable(z.object({ from: time, to: time })),

  /** News that no attempt has been given yet. */
  queued: z.object({ reasons: z.array(reasonSchema), moves: pendingShape.shape.moves }),
  wake: z.nullable(
    z.extend(pendingShape, { reasons: z.array(reasonSchema), openedAt: time, error: z.optional(z.string()) }),
  ),
  wakes: z.int(),
  lease: z.nullable(leaseSchema),
  timers: timersSchema,
  /** No pass runs before this, because the day's spend has reached its limit. */
  brakedUntil: z.nullable(time),
  /** When the last pass completed. */
  passedAt: z.nullable(time),
  quietStreak: z.int(),
  retirementSuggested: z.boolean(),
  measured: measuredSchema,
  /** How each long state on the board last changed, in words. */
  lastChanges: z.optional(z.record(z.string(), z.object({ fingerprint: z.string(), text: z.string() }))),
  memo: z.optional(jsonSchema),
  interventions: z.array(interventionSchema),
  acted: z.array(actedSchema),
  /** Actions that were refused, each `by` a prohibition that has not been lifted since. */
  forbidden: z.array(
    z.object({
      by: z.string(),
      action: z.string(),
      subject: z.optional(z.string()),
      byCommand: z.optional(z.boolean()),
    }),
  ),

  approvals: z.optional(z.array(approvalSchema)),
  /** The asks for approval that were withdrawn in the last hour because checks `moved`. */
  withdrawals: z.optional(
    z.array(
      z.object({ action: z.string(), subject: z.optional(z.string()), at: time, moved: z.array(z.string()) }),
    ),
  ),

  /** Committed, and not yet applied to the ledger. */
  edits: z.array(editSchema),
  /** A tag of each standing line as the runbook last declared it. One whose key is taken is kept here, `unwritten`. */
  declared: z.array(
    z.object({
      key: z.string(),
      tag: z.string(),
      skill: z.optional(z.string()),
      unwritten: z.optional(editSchema.shape.line),
    }),
  ),
  /** The `definedAt` of the runbook that last changed the declared lines or actions. */
  definedAt: z.optional(z.number()),
  /** The latest `savedAt` of a runbook whose lines were declared. A file that is newer may declare more. */
  savedAt: z.optional(z.number()),
  /** What is amiss with the prohibitions, for `status`. */
  doubts: z.optional(z.array(z.string())),
  /** Whether there has been a ledger. If so, a missing one is damage and not a first run. */
  hasLedger: z.boolean(),
  /** While the ledger cannot be read, nothing acts. */
  ledgerFault: z.nullable(z.object({ message: z.string(), retryAt: time })),
  pings: pingsSchema,
  /** Present while a burst of pings is being sent. `pings` holds the first `taken` receipts of the series. */
  receipts: z.optional(z.object({ series: z.string(), taken: z.int().check(z.minimum(0)) })),
});
export type Bookkeeping = z.infer<typeof bookkeepingSchema>;

export const nothingQueued: Bookkeeping["queued"] = { reasons: [], moves: [] };

export function withReasons(book: Bookkeeping, reasons: readonly Reason[]): Bookkeeping {
  return { ...book, queued: { ...book.queued, reasons: joinReasons(book.queued.reasons, reasons) } };
}

export function withEdits(book: Bookkeeping, edits: Bookkeeping["edits"]): Bookkeeping {
  return edits.length === 0 ? book : { ...book, edits: [...book.edits, ...edits] };
}

/** The heartbeat is armed from the first moment, before any check has run. */
export function newBookkeeping(watch: string, now: number): Bookkeeping {
  return {
    format: 1,
    watch,
    profile: {
      interval: null,
      cadence: { kind: "trigger", name: "" },
      heartbeat: HOUR,
      checks: {},
      thresholds: [],
    },
    armedAt: now,
    at: now,
    end: null,
    gate: createGate(),
    polls: 0,
    polledAt: null,
    nextPollAt: null,
    gap: null,
    queued: nothingQueued,
    wake: null,
    wakes: 0,
    lease: null,
    timers: { heartbeatAt: now, pacedAt: null, active: false, followUps: [], schedules: [] },
    brakedUntil: null,
    passedAt: null,
    quietStreak: 0,
    retirementSuggested: false,
    measured: { conditions: {}, documents: [], dispatches: [] },
    interventions: [],
    acted: [],
    forbidden: [],
    edits: [],
    declared: [],
    hasLedger: false,
    ledgerFault: null,
    pings: createPings({ watch, sinks: [] }),
  };
}

/** What a pure decision makes of the bookkeeping. */
export interface Decision {
  book: Bookkeeping;
  journal?: readonly Entry[];
  /** Set when a crash could lose it harmlessly, as with an unchanged poll. It is saved with the next commit. */
  lazy?: boolean;
  /** Set when it records something that has happened anyway, so that it is remembered even if the commit fails. */
  keep?: boolean;
}
