import { WatchError } from "@watch/core";
import { HOUR, oneLine, SECOND, within } from "@watch/core/internal";
import * as z from "zod/mini";
import type { ReceiveContext, ReplyResult, SendResult } from "../sink.ts";
import { call, plainText, replyingTo, saidThat, tokenOf } from "./telegram-api.ts";
import { ID_LABEL, type Incoming, readUpdate } from "./telegram-replies.ts";

/** Reading a bot's updates, and telling each person what came of theirs. */

const LONG_POLL_SECONDS = 25;
const CALL_TIMEOUT = 10 * SECOND;
const MAX_ALERT = 200;
const AFTER_CONFLICT = 10 * SECOND;

const OTHER_POLLER =
  "Telegram answered 409: another process is reading this bot's updates, and each answer reaches only one reader. " +
  "That loses nothing if both are watches on the same store. Otherwise stop the other, or give this sink a bot of its own.";
const HAS_WEBHOOK =
  "Telegram answered 409: this bot has a webhook, which gets all its updates. " +
  "Remove it with deleteWebhook, or give this sink a bot of its own.";

const updatesSchema = z.object({ result: z.array(z.looseObject({ update_id: z.int() })) });
const failed = (why: string) => new WatchError("receive-failed", why);

/** Gives the `receive` of one channel. */
export function receiver() {
  let conflictToldAt = Number.NEGATIVE_INFINITY;
  let quietUntil = 0;
  /** Why someone was not told of their reply. It is reported once no update is waiting. */
  let untold: string | undefined;

  /** Updates before `offset` are thereby confirmed, and Telegram forgets them. */
  async function fetchUpdates(bot: URL, offset: number | undefined, context: ReceiveContext) {
    const { wait, clock } = context;
    const timeout = wait && offset === undefined ? LONG_POLL_SECONDS : 0;
    const parameters = { offset, timeout, allowed_updates: ["message", "callback_query"] };
    const fetched = await callInTime(bot, "getUpdates", parameters, context, timeout * SECOND);
    const { result, status, reply } = fetched;
    if (result.outcome === "accepted") return updatesSchema.parse(reply).result;
    if (wait && result.outcome === "retry" && result.afterMs) return { afterMs: result.afterMs };
    if (status !== 409) throw failed(result.reason);
    if (saidThat(/webhook/i, fetched)) throw failed(HAS_WEBHOOK);
    // The workers of a fleet displace each other all day, so this is not reported each time.
    if (wait && clock.now() < conflictToldAt + HOUR) return { afterMs: AFTER_CONFLICT };
    conflictToldAt = clock.now();
    throw failed(OTHER_POLLER);
  }

  async function tell(
    bot: URL,
    { reply, place, press }: Incoming,
    receipt: ReplyResult,
    context: ReceiveContext,
  ): Promise<SendResult> {
    if (press) {
      const alert = {
        callback_query_id: press,
        text: oneLine(receipt.text, MAX_ALERT),
        show_alert: !receipt.counted,
      };
      const { result } = await callInTime(bot, "answerCallbackQuery", alert, context);
      // Telegram refuses this once the press is some seconds old, as it usually is under `tick`.
      if (result.outcome === "accepted") return result;
    }
    if (context.clock.now() < quietUntil) return { outcome: "retry", reason: "Telegram asked for a wait." };
    // The id lets the person try again by replying to this message too.
    const lines = [
      oneLine(`${reply.by}: ${receipt.text}`, 2000),
      ...(receipt.ask ? [] : [ID_LABEL + reply.ask]),
    ];
    const message = {
      chat_id: place.chat.id,
      ...plainText(lines.join("\n")),
      ...replyingTo(place.message_id),
    };
    const { result } = await callInTime(bot, "sendMessage", message, context);
    if (result.outcome === "retry") quietUntil = context.clock.now() + (result.afterMs ?? 0);
    return result;
  }

  /** No offset outlives a call: Telegram keeps its own, and numbers updates afresh after a quiet week. */
  return async (bot: URL, context: ReceiveContext): Promise<{ afterMs: number } | undefined> => {
    const botId = Number.parseInt(tokenOf(bot), 10);
    let updates = await fetchUpdates(bot, undefined, context);
    while (Array.isArray(updates) && updates.length > 0) {
      let offset = 0;
      for (const update of updates) {
        offset = update.update_id + 1;
        const incoming = readUpdate(update, botId);
        if (!incoming) continue;
        const told = await tell(bot, incoming, await context.take(incoming.reply), context);
        // A chat that cannot be written to must not hold up the answers behind this one.
        if (told.outcome !== "accepted") untold ??= told.reason;
        // Each reply is confirmed before the next is taken, so that a failure repeats no more than one.
        break;
      }
      updates = await fetchUpdates(bot, offset, context);
    }
    if (!Array.isArray(updates)) return updates;
    const reason = untold;
    untold = undefined;
    if (reason)
      throw failed(`A reply was read, but its sender could not be told whether it counted. ${reason}`);
    return undefined;
  };
}

/** A call that gives up on a silent connection. `held` is how long Telegram was asked to hold it open. */
function callInTime(
  bot: URL,
  method: Parameters<typeof call>[1],
  parameters: object,
  { env, clock, signal }: ReceiveContext,
  held = 0,
) {
  return within({ what: `Telegram's ${method}`, timeout: held + CALL_TIMEOUT, clock, signal }, (signal) =>
    call(bot, method, parameters, { env, signal, now: clock.now() }),
  );
}
