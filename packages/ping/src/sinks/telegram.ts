import { WatchError } from "@watch/core";
import type { Message } from "../message.ts";
import type { AnswerChannel, Environment, Sink } from "../sink.ts";
import { renderMessage } from "../template.ts";
import { type AnsweringOptions, settingsOf } from "./settings.ts";
import { BOT_PATH, call, plainText, replyingTo, saidThat, withoutChat } from "./telegram-api.ts";
import { receiver } from "./telegram-receive.ts";
import { buttonsFor } from "./telegram-replies.ts";

const LIMIT = 4096;

/**
 * Sends each ping through a Telegram bot, and a follow-up as a reply to it. The environment variable
 * `env` holds `https://api.telegram.org/botTOKEN?chat_id=ID`. The users whose ids are in `answerers` can answer
 * an ask with a button or a reply. The sink then reads the bot's updates, so no other program may.
 *
 * @example telegram({ env: "TELEGRAM_URL", answerers: [4711] })
 */
export function telegram(options: AnsweringOptions): Sink {
  const { name, readUrl, answerers } = settingsOf("telegram", options);
  if (answerers?.some((id) => !/^[1-9]\d*$/.test(id)))
    throw new WatchError(
      "bad-sink",
      "The telegram sink's answerers must be users' numeric ids, such as 4711, not names or a group's id.",
    );
  const urlFrom = (env: Environment) =>
    readUrl(
      env,
      "a URL that ends in /botTOKEN?chat_id=ID",
      (url) => BOT_PATH.test(url.pathname) && Boolean(url.searchParams.get("chat_id")),
    );
  return {
    name,
    check: (env) => void urlFrom(env),
    async send(message, context) {
      const url = urlFrom(context.env);
      const buttons = answerers ? buttonsFor(message) : [];
      const parameters = {
        ...showing(answerers ? answeredHere(message, buttons.length > 0) : message, url),
        ...replyingTo(Number(context.replyTo)),
        ...(buttons.length > 0 && { reply_markup: { inline_keyboard: buttons } }),
      };
      return (await call(url, "sendMessage", parameters, context)).result;
    },
    ...(answerers && { answerChannel: channel(urlFrom, answerers) }),
  };
}

function channel(urlFrom: (env: Environment) => URL, answerers: string[]): AnswerChannel {
  const receive = receiver();
  return {
    service: "telegram",
    answerers,
    connection: (env) => withoutChat(urlFrom(env)).href,
    receive: (context) => receive(withoutChat(urlFrom(context.env)), context),
    async rewrite(message, context) {
      const url = urlFrom(context.env);
      const parameters = {
        ...showing(message, url),
        message_id: Number(context.replyTo),
        reply_markup: { inline_keyboard: [] },
      };
      const edit = await call(withoutChat(url), "editMessageText", parameters, context);
      // An earlier attempt got through, or someone deleted the message. Either way no button is left.
      return saidThat(/message is not modified|message to edit not found/, edit) ? undefined : edit.result;
    },
  };
}

function showing(message: Message, url: URL) {
  return { chat_id: url.searchParams.get("chat_id"), ...plainText(renderMessage(message, { limit: LIMIT })) };
}

/** Says to answer in the chat. A link would let anyone in the chat answer, so it is left out. */
function answeredHere({ answerUrl, ...message }: Message, hasButtons: boolean): Message {
  if (hasButtons)
    return { ...message, howToAnswer: "Press a button, or reply to this message with an option." };
  return message.howToAnswer ? { ...message, howToAnswer: "Reply to this message." } : message;
}
