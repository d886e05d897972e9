import { editSchema, jsonSchema } from "@watch/core/internal";
import { createPings, pingsSchema } from "@watch/ping";
import { createGate, gateSchema, pendingSchema } from "@watch/probe";
import * as z from "zod/mini";
import { reasonSchema } from "./reason.ts";

export const BOOKKEEPING_FORMAT = 1;

const time = z.number();

/** What a reader needs to know of the runbook, so that `status` never loads its code. */
const profileSchema = z.object({
  /** The usual time between polls. */
  interval: z.nullable(z.number()),
  heartbeat: z.number(),
  /** Each check's source, in the runbook's order. */
  checks: z.record(z.string(), z.string()),
});

/** The chassis's own state for one watch. Each write of it is one atomic commit. */
export const bookkeepingSchema = z.object({
  format: z.literal(BOOKKEEPING_FORMAT),
  profile: profileSchema,
  armedAt: time,
  /** When it was last changed. A clock that reads earlier has gone back. */
  at: time,
  end: z.nullable(z.object({ event: z.enum(["done", "ended", "gone"]), reason: z.string(), at: time })),

  gate: gateSchema,
  polls: z.int(),
  /** When the last poll finished. */
  polledAt: z.nullable(time),
  nextPollAt: z.nullable(time),

  /** News that no attempt has been given yet. */
  queued: z.object({ reasons: z.array(reasonSchema), moves: pendingSchema.shape.moves }),
  wake: z.nullable(z.extend(pendingSchema, { reasons: z.array(reasonSchema) })),
  wakes: z.int(),
  /** Held by the attempt that is running, so that one pass runs at a time. */
  lease: z.nullable(z.object({ holder: z.enum(["process"]), token: z.string(), until: time })),
  /** When the last pass completed. */
  passedAt: z.nullable(time),
  heartbeatAt: time,
  quietStreak: z.int(),
  memo: z.optional(jsonSchema),

  /** Committed, and not yet applied to the ledger. */
  edits: z.array(editSchema),
  /** Whether there has been a ledger. If so, a missing one is damage and not a first run. */
  hasLedger: z.boolean(),
  pings: pingsSchema,
});
export type Bookkeeping = z.infer<typeof bookkeepingSchema>;

export const nothingQueued: Bookkeeping["queued"] = { reasons: [], moves: [] };

export function newBookkeeping(watch: string, now: number): Bookkeeping {
  return {
    format: BOOKKEEPING_FORMAT,
    profile: { interval: null, heartbeat: 3_600_000, checks: {} },
    armedAt: now,
    at: now,
    end: null,
    gate: createGate(),
    polls: 0,
    polledAt: null,
    nextPollAt: now,
    queued: nothingQueued,
    wake: null,
    wakes: 0,
    lease: null,
    passedAt: null,
    heartbeatAt: now,
    quietStreak: 0,
    edits: [],
    hasLedger: false,
    pings: createPings({ watch, sinks: [] }),
  };
}
