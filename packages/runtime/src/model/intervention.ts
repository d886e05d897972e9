import type { Door, Duration } from "@watch/core";
import { ownKey, plainName, positiveDurationSchema } from "@watch/core/internal";
import * as z from "zod/mini";

/** How many past interventions are remembered, and so the highest `limit` that can be kept. */
export const MAX_KEPT = 1000;

/** An action on the watched system. Its action, however that is spelt, and its subject together are its identity. */
export interface Intervention<Check = string> extends Door {
  subject?: string | undefined;
  /** The most runs of this action on this subject in any `per`. */
  limit?: number | undefined;
  per?: Duration | undefined;
  /** The checks that should show its effect. Default: all. */
  affects?: readonly Check[] | undefined;
  /** Whether it kills the dispatch `subject` for stalling. A kill of a dispatch is taken to, unless this is `false`. */
  stalled?: boolean | undefined;
  /** Runs it even if it has already run for this wake. Its `limit` still holds. */
  again?: boolean | undefined;
  /** The command that the work runs, as shell text or as a program and its arguments. The guard judges it too. */
  command?: string | readonly string[] | undefined;
}

const name = z.string().check(z.regex(/\S/, "must not be blank"), z.maxLength(200));

/** What both a call and a declared action can say. */
export const limitsShape = {
  limit: z.optional(z.int().check(z.gte(1), z.lte(MAX_KEPT))),
  per: z.optional(positiveDurationSchema),
  affects: z.optional(z.array(z.string())),
  oneWay: z.optional(z.boolean()),
  afterwards: z.optional(z.string()),
  removes: z.optional(z.union([z.string(), z.array(z.string())])),
  final: z.optional(z.strictObject({ approvedBy: name })),
};

export const limitHasPeriod = z.refine<{ limit?: unknown; per?: unknown }>(
  ({ limit, per }) => (limit === undefined) === (per === undefined),
  'a limit and its period go together, such as limit: 1, per: "6h"',
);

export const requestSchema = z
  .strictObject({
    action: name,
    subject: z.optional(name),
    ...limitsShape,
    stalled: z.optional(z.boolean()),
    again: z.optional(z.boolean()),
    command: z.optional(z.union([z.string(), z.array(z.string())])),
    input: z.optional(z.unknown()),
  })
  .check(limitHasPeriod);
export type Request = z.infer<typeof requestSchema>;

/** The rule that refused an intervention. */
export type RefusalCode =
  | "prohibition"
  | "one-way-door"
  | "not-wedged"
  | "limit"
  | "pass-over"
  | "damaged-ledger"
  | "unknown-action"
  | "awaiting-approval"
  | "declined";

/** Why an intervention did not run. `by` is the key of the prohibition that refused it, or else the same as `code`. `ping` is the id of the ask for approval. */
export type NotRun =
  | { outcome: "refused"; reason: string; code: RefusalCode; by: string; ping?: string }
  | { outcome: "failed" | "already-done" | "unknown-outcome"; reason: string };

export function refusal(
  code: RefusalCode,
  reason: string,
  by: string = code,
): Extract<NotRun, { outcome: "refused" }> {
  return { outcome: "refused", code, by, reason };
}

/** `warnings` name each prohibition that came close to refusing it. */
export type InterventionResult<Value = unknown> = (
  | { outcome: "done"; reason: string; value: Value }
  | NotRun
) & { warnings?: readonly string[] };

export interface Identity {
  action: string;
  subject?: string | undefined;
}

export const describeAction = ({ action, subject }: Identity) =>
  subject === undefined ? action : `${action} ${subject}`;
export const interventionKey = ({ action, subject }: Identity) =>
  ownKey("intervention", subject === undefined ? action : `${action}:${subject}`);
/** Equal for two calls that are the same intervention. */
export const identityOf = ({ action, subject }: Identity) => JSON.stringify([plainName(action), subject]);

export function same(one: Identity): (other: Identity) => boolean {
  const action = plainName(one.action);
  return (other) => other.subject === one.subject && plainName(other.action) === action;
}

export interface OpenIntervention extends Identity {
  /** Retire this line to close it. */
  key: string;
  at: string;
}
