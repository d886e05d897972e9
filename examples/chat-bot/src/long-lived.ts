import { orThrow } from "@watch/core";
import { type RunOptions, startWatch } from "@watch/runtime";
import { type Service, serviceWatch } from "./runbook.ts";
import { buttonBot, buttonSink, type Chat } from "./telegram.ts";

/** Runs the watch and the bot in this process. `done` settles when both have stopped. */
export async function startBot(chat: Chat, service: Service, options: RunOptions) {
  const watch = orThrow(await startWatch(serviceWatch(service, [buttonSink(chat)]), options));
  const bot = buttonBot(chat, watch.answer);
  bot.catch(({ message }) => console.error(message));
  const polling = bot.start({ allowed_updates: ["callback_query"] }).finally(watch.stop);
  return { watch, done: Promise.all([polling, watch.done.then(() => bot.stop())]) };
}
