import { orThrow } from "@watch/core";
import { memoryStore } from "@watch/runtime";
import { afterEach, beforeEach, expect, test } from "vitest";
import { startBot } from "./long-lived.ts";
import { handlers } from "./serverless.ts";
import { brokenService, loopbackTelegram, memoryDatabase, webhookRequest } from "./stand-ins.ts";
import { buttonSink } from "./telegram.ts";

let telegram: Awaited<ReturnType<typeof loopbackTelegram>>;
beforeEach(async () => {
  telegram = await loopbackTelegram();
});
afterEach(() => telegram.close());

test("an operator's press restarts the service; a bystander's and a late one are refused", async () => {
  const service = brokenService();
  const { watch, done } = await startBot(telegram.chat, service, { store: memoryStore() });
  const ask = await telegram.message(0);
  expect(await telegram.press(ask, "restart", 99)).toEqual({
    text: "Only an operator can answer this.",
    show_alert: true,
  });
  expect(await telegram.press(ask, "restart")).toEqual({ text: "Answered." });
  watch.trigger();
  expect(await telegram.message(1)).toMatchObject({
    text: expect.stringContaining("RECOVERY"),
    reply_parameters: { message_id: ask.message_id },
  });
  expect(await telegram.press(ask, "restart")).toEqual({
    text: expect.stringContaining("not open"),
    show_alert: true,
  });
  await watch.stop();
  await done;
  expect(service.restarts).toBe(1);
});

test("serverless, a press with the right secret is acted on once, by the next tick", async () => {
  const [service, database] = [brokenService(), memoryDatabase()];
  const cold = () => handlers(telegram.chat, service, database, "secret");
  orThrow(await cold().cron());
  const press = telegram.update(telegram.messages[0], "restart");
  expect((await cold().webhook(webhookRequest(press, "wrong"))).status).toBe(401);
  await cold().webhook(webhookRequest(press, "secret"));
  await cold().webhook(webhookRequest(press, "secret"));
  expect(telegram.toasts.map(({ text }) => text)).toEqual([
    "Answered.",
    expect.stringContaining("was answered by"),
  ]);
  orThrow(await cold().cron());
  expect(service.restarts).toBe(1);
});

const send = (more = {}) =>
  buttonSink(telegram.chat).send(
    { id: "a-1", watch: "a", key: "k", type: "ask", corrections: [], body: "Go?", evidence: [], ...more },
    {},
  );

test("a long option gets its button, and an ask whose id is too long for one is still sent", async () => {
  const options = ["é".repeat(50)];
  await send({ options });
  await send({ options, id: "a".repeat(64) });
  expect(telegram.messages.map(({ reply_markup }) => reply_markup?.inline_keyboard[0][0].text)).toEqual([
    options[0],
    undefined,
  ]);
});

test("a rate limit is waited out, and a ban is not retried", async () => {
  telegram.failures.push(
    { error_code: 429, description: "Too Many Requests", parameters: { retry_after: 3 } },
    { error_code: 403, description: "Forbidden" },
  );
  expect(await send()).toMatchObject({ outcome: "retry", afterMs: 3000 });
  expect(await send()).toEqual({ outcome: "refused", reason: "Forbidden" });
});
