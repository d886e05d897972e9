import { orThrow } from "@watch/core";
import { validate } from "@watch/core/internal";
import * as z from "zod/mini";
import { messageSchema, type Severity, severitySchema } from "./message.ts";
import { type PingPolicy, policySchema, storedPolicySchema } from "./policy.ts";
import type { Sink } from "./sink.ts";

export const answerSchema = z.object({
  /** The id of the ask. */
  ping: z.string(),
  key: z.string(),
  option: z.optional(z.string()),
  text: z.optional(z.string()),
  by: z.string(),
  at: z.string(),
});
export type Answer = z.infer<typeof answerSchema>;

/** One spell of one condition, from its ping to its recovery. It never expires. */
const incidentSchema = z.object({
  message: messageSchema,
  /** The key of the condition that holds this one back while it is open. */
  parent: z.optional(z.string()),
  /** The sinks that it was announced to, or `null` while it is held. */
  sinks: z.nullable(z.array(z.string())),
  /** When its group wait began or, once it is announced, the wait for its next reminder. */
  waitingSince: z.number(),
  /** Every correction already taken, so that none goes twice. */
  corrections: z.array(z.string()),
  /** The sinks that have accepted its ping, each with its reference to the message if it gave one. */
  delivered: z.record(z.string(), z.nullable(z.string())),
  acknowledged: z.optional(z.object({ by: z.string(), at: z.string() })),
  answer: z.optional(answerSchema),
  /** Set once its messages are to show how the ask ended. */
  rewritten: z.optional(z.boolean()),
});
export type Incident = z.infer<typeof incidentSchema>;

/** One message that one sink has not accepted yet. */
const deliverySchema = z.object({
  message: messageSchema,
  sink: z.string(),
  attempts: z.int(),
  nextAt: z.number(),
  /** Why the last attempt failed. */
  error: z.optional(z.string()),
  /** Set when the sink refused it for good. It is kept to be seen, and not tried again. */
  refused: z.optional(z.boolean()),
  /** The sink's reference to the message that this one follows up. */
  replyTo: z.optional(z.string()),
  /** Set where the message that `replyTo` names is to be rewritten, and nothing new sent. */
  rewrites: z.optional(z.boolean()),
});
export type Delivery = z.infer<typeof deliverySchema>;

const muteSchema = z.object({ key: z.optional(z.string()), from: z.number(), until: z.number() });
export type Mute = z.infer<typeof muteSchema>;

const routeSchema = z.object({
  name: z.string(),
  severities: z.optional(z.array(severitySchema)),
  /** Stored, so that whichever process receives a reply can judge it without the runbook. */
  answers: z.optional(
    z.object({ service: z.string(), answerers: z.optional(z.array(z.string())), rewrites: z.boolean() }),
  ),
});

/** A ping that has closed. */
const closedSchema = z.object({
  message: messageSchema,
  at: z.string(),
  answer: z.optional(answerSchema),
  /** Why an ask was withdrawn. */
  withdrawn: z.optional(z.string()),
});
export type Closed = z.infer<typeof closedSchema>;

const pingsShape = z.object({
  format: z.literal(1),
  watch: z.string(),
  sinks: z.array(routeSchema),
  policy: storedPolicySchema,
  /** How many messages there have been. It keeps their ids apart. */
  issued: z.int(),
  incidents: z.array(incidentSchema),
  mutes: z.array(muteSchema),
  /** Oldest first. */
  outbox: z.array(deliverySchema),
  /** The time before which a sink has asked for nothing to be sent. */
  waits: z.record(z.string(), z.number()),
  /** The last few pings to close, oldest first. */
  closed: z.optional(z.array(closedSchema)),
  /** The last replies that were taken, by service and id, each with whether it counted. */
  replies: z.optional(z.array(z.object({ id: z.string(), counted: z.boolean() }))),
});
/** Everything that dedup and the outbox remember, as plain JSON. */
export type Pings = z.infer<typeof pingsShape>;
/** Parse a stored `Pings` with this when you load it. */
export const pingsSchema: z.ZodMiniType<Pings> = pingsShape;

export interface PingsOptions extends PingPolicy {
  watch: string;
  /** Sinks, or just their names. */
  sinks: readonly (string | Pick<Sink, "name" | "severities" | "answerChannel">)[];
}

/**
 * The state of a bot that has sent nothing. A wrong policy throws.
 *
 * @example let pings = createPings({ watch: "deploy", sinks: ["slack"], remindEvery: "4h" });
 */
export function createPings({ watch, sinks: given, ...wishes }: PingsOptions): Pings {
  const routes = given.map((sink) => (typeof sink === "string" ? { name: sink } : routeOf(sink)));
  const sinks = orThrow(validate(z.array(routeSchema), routes, "bad-policy", "The sinks"));
  const policy = orThrow(validate(policySchema, wishes, "bad-policy", "The ping policy"));
  return { format: 1, watch, sinks, policy, issued: 0, incidents: [], mutes: [], outbox: [], waits: {} };
}

function routeOf({
  name,
  severities,
  answerChannel: answers,
}: Pick<Sink, "name" | "severities" | "answerChannel">) {
  const { service, answerers, rewrite } = answers ?? {};
  return {
    name,
    ...(severities !== undefined && { severities }),
    ...(answers && {
      answers: { service, ...(answerers && { answerers }), rewrites: rewrite !== undefined },
    }),
  };
}

export function sinksFor({ sinks }: Pick<Pings, "sinks">, severity: Severity): string[] {
  return sinks.filter(({ severities }) => severities?.includes(severity) ?? true).map(({ name }) => name);
}

export function findIncident(pings: Pings, key: string): Incident | undefined {
  return pings.incidents.find(({ message }) => message.key === key);
}

export function withIncident(pings: Pings, incident: Incident): Pings {
  const at = pings.incidents.findIndex(({ message }) => message.key === incident.message.key);
  return {
    ...pings,
    incidents: at < 0 ? [...pings.incidents, incident] : pings.incidents.with(at, incident),
  };
}
