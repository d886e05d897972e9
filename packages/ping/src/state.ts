import * as z from "zod/mini";
import { messageSchema } from "./message.ts";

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
  /** Every correction already sent, so that none goes twice. */
  corrections: z.array(z.string()),
  /** The sinks that have accepted its ping, each with its reference to the message if it gave one. */
  delivered: z.record(z.string(), z.nullable(z.string())),
  answer: z.optional(answerSchema),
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
});
export type Delivery = z.infer<typeof deliverySchema>;

/** Everything that dedup and the outbox remember, as plain JSON. Parse it with this when you load it. */
export const pingsSchema = z.object({
  format: z.literal(1),
  watch: z.string(),
  sinks: z.array(z.string()),
  /** How many messages there have been. It keeps their ids apart. */
  issued: z.int(),
  incidents: z.array(incidentSchema),
  /** Oldest first. */
  outbox: z.array(deliverySchema),
  /** The time before which a sink has asked for nothing to be sent. */
  waits: z.record(z.string(), z.number()),
});
export type Pings = z.infer<typeof pingsSchema>;

/**
 * The state of a bot that has sent nothing.
 *
 * @example let pings = createPings({ watch: "deploy", sinks: ["slack"] });
 */
export function createPings({ watch, sinks }: { watch: string; sinks: readonly string[] }): Pings {
  return { format: 1, watch, sinks: [...sinks], issued: 0, incidents: [], outbox: [], waits: {} };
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
