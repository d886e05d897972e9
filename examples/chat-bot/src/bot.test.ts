import { orThrow } from "@watch/core";
import { memoryStore } from "@watch/runtime";
import { afterEach, beforeEach, expect, test } from "vitest";
import { startBot } from "./long-lived.ts";
import { handlers } from "./serverless.ts";
import { brokenService, loopbackTelegram, memoryDatabase, webhookRequest } from "./stand-ins.ts";

let telegram: Awaited<ReturnType<typeof loopbackTelegram>>;
beforeEach(async () => {
  telegram = await loopbackTelegram();
});
afterEach(() => telegram.close());

test("an operator's press restarts the service; a bystander's and a late one are refused", async () => {
  const service = brokenService();
  const watch = await startBot(service, [7], { store: memoryStore(), env: telegram.env });
  const ask = await telegram.message(0);
  expect(await telegram.press(ask, "restart", 99)).toEqual({
    text: expect.stringContaining("not listed"),
    show_alert: true,
  });
  expect(await telegram.press(ask, "restart")).toMatchObject({ text: expect.stringMatching(/^Counted/) });
  watch.trigger();
  expect(await telegram.message(1)).toMatchObject({
    text: expect.stringContaining("RECOVERY"),
    reply_parameters: { message_id: ask.message_id },
  });
  expect(await telegram.press(ask, "restart")).toEqual({
    text: expect.stringContaining("did not count"),
    show_alert: true,
  });
  await watch.stop();
  expect(service.restarts).toBe(1);
});

test("serverless, an operator's command with the right secret is acted on once, by the next tick", async () => {
  const [service, database] = [brokenService(), memoryDatabase()];
  const cold = () => handlers(telegram.chat, service, database, "secret");
  orThrow(await cold().cron());
  const command = telegram.command(telegram.messages[0], "restart");
  expect((await cold().webhook(webhookRequest(command, "wrong"))).status).toBe(401);
  await cold().webhook(webhookRequest(telegram.command(telegram.messages[0], "restart", 99), "secret"));
  await cold().webhook(webhookRequest(command, "secret"));
  await cold().webhook(webhookRequest(command, "secret"));
  expect(telegram.messages.slice(1).map(({ text }) => text)).toEqual([
    "Only an operator can answer this.",
    "Answered.",
    expect.stringContaining("was answered by"),
  ]);
  orThrow(await cold().cron());
  expect(service.restarts).toBe(1);
});
