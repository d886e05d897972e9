import { type Clock, systemClock } from "@watch/core";
import { hideSecrets, messageOf, SECOND, within } from "@watch/core/internal";
import * as z from "zod/mini";
import type { Message, Severity } from "./message.ts";
import type { Delivery } from "./state.ts";

const SEND_TIMEOUT = 10 * SECOND;

export type Environment = Readonly<Record<string, string | undefined>>;

export type SendResult =
  /** `reference` is the sink's own id for the message. Follow-ups get it as `replyTo`. */
  | { outcome: "accepted"; reference?: string }
  /** `afterMs` is the wait that the service asked for. Without it, retries back off. */
  | { outcome: "retry"; reason: string; afterMs?: number }
  /** Trying again would not help. */
  | { outcome: "refused"; reason: string };

export interface SendContext {
  signal: AbortSignal;
  env: Environment;
  now: number;
  replyTo?: string | undefined;
}

/**
 * Where pings go. Returning nothing accepts the message, and throwing has it tried again.
 *
 * @example const sink: Sink = { name: "chat", send: async (message) => { await chat.post(renderMessage(message)); } };
 */
export interface Sink {
  /** Unique among a watch's sinks, and stable, because deliveries are stored under it. */
  readonly name: string;
  /** Routes only these to it. Default: all. */
  readonly severities?: readonly Severity[] | undefined;
  /** Called when the watch starts. Throw to say that something, such as a secret, is missing. */
  check?(env: Environment): void;
  // biome-ignore lint/suspicious/noConfusingVoidType: a sink that returns nothing must be assignable
  send(message: Message, context: SendContext): SendResult | void | Promise<SendResult | void>;
}

const resultSchema = z.object({
  outcome: z.enum(["accepted", "retry", "refused"]),
  reference: z.catch(z.optional(z.pipe(z.union([z.string(), z.number()]), z.transform(String))), undefined),
  afterMs: z.catch(z.optional(z.number()), undefined),
  reason: z.catch(z.string(), "It gave no reason."),
});

/** What a sink returns is stored, so a malformed result must not reach the state. */
function readResult(returned: unknown): SendResult {
  if (typeof returned !== "object" || returned === null || !("outcome" in returned))
    return { outcome: "accepted" };
  const result = resultSchema.safeParse(returned).data;
  if (!result) return { outcome: "retry", reason: 'Its outcome must be "accepted", "retry" or "refused".' };
  const { outcome, reference, afterMs, reason } = result;
  if (outcome === "accepted") return { outcome, ...(reference !== undefined && { reference }) };
  return {
    outcome,
    reason: hideSecrets(reason),
    ...(outcome === "retry" && afterMs !== undefined && { afterMs }),
  };
}

/** Makes one attempt, which never throws and ends within ten seconds. Give the result to `recordAttempt`. */
export async function attemptDelivery(
  sink: Sink,
  { message, replyTo }: Delivery,
  options: { clock?: Clock; env?: Environment; signal?: AbortSignal } = {},
): Promise<SendResult> {
  const { clock = systemClock, env = globalThis.process?.env ?? {}, signal } = options;
  try {
    const limit = { what: `The sink ${sink.name}`, timeout: SEND_TIMEOUT, clock, signal };
    const result = await within(limit, (signal) =>
      sink.send(message, { signal, env, now: clock.now(), replyTo }),
    );
    return readResult(result);
  } catch (thrown) {
    return { outcome: "retry", reason: hideSecrets(messageOf(thrown)) };
  }
}
