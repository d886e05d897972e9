import { type Clock, systemClock } from "@watch/core";
import { hideSecrets, messageOf, SECOND, within } from "@watch/core/internal";
import * as z from "zod/mini";
import type { Message, Severity } from "./message.ts";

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
  /** Present if an ask can be answered where this sink shows it. */
  readonly answerChannel?: AnswerChannel | undefined;
}

/** How answers come back from a sink's service. */
export interface AnswerChannel {
  /** Whose ids `answerers` holds, such as `"telegram"`. */
  readonly service: string;
  /** The ids whose replies count. Leave it out only if `receive` proves each reply itself, as by a signed token. */
  readonly answerers?: readonly string[] | undefined;
  /** Channels that give the same text share one `receive`. It is never stored or shown, so it may hold a token. */
  connection(env: Environment): string;
  /**
   * Hands each reply to `take`, and only then tells the service that it was taken. It is called again when it
   * returns, after `afterMs` if the service asked for a wait, and with growing pauses if it throws.
   */
  // biome-ignore lint/suspicious/noConfusingVoidType: as for `send`
  receive(context: ReceiveContext): Promise<{ afterMs: number } | void>;
  /** Rewrites the message that `replyTo` names, now that its ask has `ended`. */
  readonly rewrite?: Sink["send"] | undefined;
}

export interface ReceiveContext {
  /** Stores a reply. It rejects if the store is away, and then the service must be left holding the reply. */
  take(reply: Reply): Promise<ReplyResult>;
  /** Whether to stay and wait for replies. Otherwise, as under `tick`, fetch what is there and return. */
  wait: boolean;
  env: Environment;
  clock: Clock;
  signal: AbortSignal;
}

/** A press or a message, as a service reports it. */
export interface Reply {
  /** The service's own id for it, so that it counts once however often it is delivered. */
  id: string;
  /** The ask's id, or its `shortId`. */
  ask: string;
  /** One of the ask's options, or its index. */
  option?: string | number | undefined;
  text?: string | undefined;
  /** The sender's id at the service, which must be one of the `answerers`. */
  from?: string | undefined;
  /** The name that the answer is recorded under. */
  by: string;
}

export interface ReplyResult {
  counted: boolean;
  /** What to tell the person. It is safe to show to a stranger. */
  text: string;
  /** Set if this same reply was taken before. */
  repeated?: boolean;
  /** The ask, if it has now `ended` and the sender may see it. */
  ask?: Message;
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
  {
    message,
    replyTo,
    rewrites,
  }: { message: Message; replyTo?: string | undefined; rewrites?: boolean | undefined },
  options: { clock?: Clock; env?: Environment; signal?: AbortSignal } = {},
): Promise<SendResult> {
  const { clock = systemClock, env = globalThis.process?.env ?? {}, signal } = options;
  try {
    const limit = { what: `The sink ${sink.name}`, timeout: SEND_TIMEOUT, clock, signal };
    const result = await within(limit, (signal) => {
      const context = { signal, env, now: clock.now(), replyTo };
      if (!rewrites) return sink.send(message, context);
      return replyTo === undefined ? undefined : sink.answerChannel?.rewrite?.(message, context);
    });
    return readResult(result);
  } catch (thrown) {
    return { outcome: "retry", reason: hideSecrets(messageOf(thrown)) };
  }
}
