import * as z from "zod/mini";
import type { SendContext } from "../sink.ts";
import { type Exchange, exchange, pick, type Service } from "./post.ts";

/** Calling Telegram's Bot API. */

export const BOT_PATH = /\/bot([^/]+)(?:\/sendMessage)?\/?$/i;
const MAX_ENTITIES = 100;
/** Room for 100 updates, each of which may quote a whole message. */
const MAX_REPLY_BYTES = 16 * 1024 * 1024;

const ok = <Result>(result: z.ZodMiniType<Result>) => z.object({ ok: z.literal(true), result });

/** The methods in use, and what each gives when it works. */
const RESULTS = {
  sendMessage: pick(ok(z.object({ message_id: z.int() })), ({ result }) => String(result.message_id)),
  editMessageText: pick(ok(z.unknown()), () => undefined),
  answerCallbackQuery: pick(ok(z.unknown()), () => undefined),
  getUpdates: pick(ok(z.array(z.unknown())), () => undefined),
};

const service: Omit<Service, "accepted"> = {
  title: "Telegram",
  complaint: z.union([
    // A group's id changes when it becomes a supergroup, and the new one is hard to find elsewhere.
    pick(
      z.object({ parameters: z.object({ migrate_to_chat_id: z.int() }) }),
      ({ parameters }) => `the group is now a supergroup. Change chat_id to ${parameters.migrate_to_chat_id}`,
    ),
    pick(z.object({ description: z.string() }), ({ description }) => description),
  ]),
  wait: pick(
    z.object({ parameters: z.object({ retry_after: z.number() }) }),
    ({ parameters }) => parameters.retry_after,
  ),
};

/** A bot's token, which begins with its user id. */
export const tokenOf = (bot: URL) => BOT_PATH.exec(bot.pathname)?.[1] ?? "";

/** The URL of a bot, without the chat that it sends to. */
export function withoutChat(given: URL): URL {
  const bot = new URL(given);
  bot.pathname = bot.pathname.replace(BOT_PATH, "/bot$1");
  bot.search = "";
  return bot;
}

/** Calls a method. Parameters in the URL, such as `message_thread_id`, go with it. */
export function call(
  bot: URL,
  method: keyof typeof RESULTS,
  parameters: object,
  context: SendContext,
): Promise<Exchange> {
  const url = new URL(bot);
  url.pathname = url.pathname.replace(BOT_PATH, `/bot$1/${method}`);
  for (const key of ["chat_id", "text", "parse_mode"]) url.searchParams.delete(key);
  const request = {
    url,
    body: JSON.stringify(parameters),
    secrets: [tokenOf(bot)],
    ...(method === "getUpdates" && { maxBytes: MAX_REPLY_BYTES }),
  };
  return exchange({ ...service, accepted: RESULTS[method] }, request, context);
}

/** Whether Telegram refused a call in these words. Its error codes are too few to tell causes apart. */
export function saidThat(words: RegExp, { reply }: Exchange): boolean {
  return z.object({ description: z.string().check(z.regex(words)) }).safeParse(reply).success;
}

/** The parameters that show a text as it is, with no mention and no preview. */
export function plainText(text: string) {
  return { text, entities: mentionsAsCode(text), link_preview_options: { is_disabled: true } };
}

/** The parameters that make a message a reply, if the other one is still there. */
export function replyingTo(message_id: number) {
  return message_id > 0 ? { reply_parameters: { message_id, allow_sending_without_reply: true } } : {};
}

/** Telegram finds `@name` even in plain text, except where that is marked as code. */
function mentionsAsCode(text: string) {
  const mentions = [...text.matchAll(/(?<!\w)@\w+/g)];
  if (mentions.length > MAX_ENTITIES) return [{ type: "pre", offset: 0, length: text.length }];
  return mentions.map((found) => ({ type: "code", offset: found.index, length: found[0].length }));
}
