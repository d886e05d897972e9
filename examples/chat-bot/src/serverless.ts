import { telegram } from "@watch/ping/sinks";
import { answerPing, type KeyValue, kvStore, tick } from "@watch/runtime";
import { Bot, webhookCallback } from "grammy";
import { type Service, serviceWatch } from "./runbook.ts";

export interface Chat {
  token: string;
  chatId: number;
  /** The ids of the users who may answer. */
  operators: number[];
  /** Default: Telegram's own. */
  apiRoot?: string;
}

/**
 * The same runbook as two handlers that share only a database, in a bot that has a webhook of its own. The webhook
 * gets all the bot's updates, so the sink only sends. `secretToken` is the one given to `setWebhook`.
 */
export function handlers(chat: Chat, service: Service, database: KeyValue, secretToken: string) {
  if (!secretToken)
    throw new Error("The webhook needs a secret token, or anyone could answer as an operator.");
  const { token, chatId, operators, apiRoot = "https://api.telegram.org" } = chat;
  const sink = telegram({ env: "TELEGRAM_URL" });
  const send: typeof sink.send = (message, context) =>
    sink.send(
      message.howToAnswer
        ? { ...message, howToAnswer: `/answer ${message.about ?? message.id} OPTION` }
        : message,
      context,
    );
  const runbook = serviceWatch(service, [{ ...sink, send }]);
  const options = {
    store: kvStore(database),
    env: { TELEGRAM_URL: `${apiRoot}/bot${token}?chat_id=${chatId}` },
  };

  const bot = new Bot(token, { client: { apiRoot } });
  bot.command("answer", async (ctx) => {
    if (!ctx.from || !operators.includes(ctx.from.id)) return ctx.reply("Only an operator can answer this.");
    const [id = "", ...words] = ctx.match.trim().split(/\s+/);
    const answered = await answerPing(
      runbook,
      id,
      { option: words.join(" "), by: `telegram:${ctx.from.id}` },
      options,
    );
    return ctx.reply(answered.isOk() ? "Answered." : answered.error.message);
  });
  return {
    /** Call it every minute. It also acts on any answer that has come since the last call. */
    cron: () => tick(runbook, { ...options, deadline: "25s" }),
    /** Takes Telegram's `Request`, and gives a `Response`. */
    webhook: webhookCallback(bot, "std/http", { secretToken }),
  };
}
