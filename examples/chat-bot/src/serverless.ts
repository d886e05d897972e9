import { answerPing, type KeyValue, kvStore, tick } from "@watch/runtime";
import { webhookCallback } from "grammy";
import { type Service, serviceWatch } from "./runbook.ts";
import { buttonBot, buttonSink, type Chat } from "./telegram.ts";

/** The same runbook as two handlers that share only a database. `secretToken` is the one given to `setWebhook`. */
export function handlers(chat: Chat, service: Service, database: KeyValue, secretToken: string) {
  if (!secretToken)
    throw new Error("The webhook needs a secret token, or anyone could answer as an operator.");
  const runbook = serviceWatch(service, [buttonSink(chat)]);
  const store = kvStore(database);
  const bot = buttonBot(chat, (id, reply) => answerPing(runbook, id, reply, { store }));
  return {
    /** Call it every minute. It also acts on any answer that has come since the last call. */
    cron: () => tick(runbook, { store, deadline: "25s" }),
    /** Takes Telegram's `Request`, and gives a `Response`. */
    webhook: webhookCallback(bot, "std/http", { secretToken }),
  };
}
