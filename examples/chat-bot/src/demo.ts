import { orThrow } from "@watch/core";
import { memoryStore } from "@watch/runtime";
import { startBot } from "./long-lived.ts";
import { handlers } from "./serverless.ts";
import { brokenService, loopbackTelegram, memoryDatabase, webhookRequest } from "./stand-ins.ts";

const telegram = await loopbackTelegram();
async function show(index: number) {
  const message = await telegram.message(index);
  const buttons = message.reply_markup?.inline_keyboard.flat().map(({ text }) => `[ ${text} ]`) ?? [];
  console.log(`\n${message.text}\n${buttons.join(" ")}`);
  return message;
}

console.log("# A long-lived bot, against a stand-in for Telegram on loopback");
const watch = await startBot(brokenService(), [7], { store: memoryStore(), env: telegram.env });
const ask = await show(0);
console.log(`A bystander presses restart: ${(await telegram.press(ask, "restart", 99)).text}`);
console.log(`The operator presses restart: ${(await telegram.press(ask, "restart")).text}`);
watch.trigger();
await show(1);
console.log(`The operator presses it again, too late: ${(await telegram.press(ask, "restart")).text}`);
await watch.stop();

console.log("\n# The same runbook, serverless. Each call is a cold start");
const [service, database] = [brokenService(), memoryDatabase()];
const cold = () => handlers(telegram.chat, service, database, "secret");
orThrow(await cold().cron());
await cold().webhook(webhookRequest(telegram.command(await show(2), "restart"), "secret"));
console.log(`The webhook brings the command: ${telegram.messages.at(-1)?.text}`);
const { nextAt } = orThrow(await cold().cron());
console.log(`The next tick acts on it. Restarts: ${service.restarts}. Call again at ${nextAt}.`);
telegram.close();
