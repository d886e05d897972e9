import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import type { KeyValue } from "@watch/runtime";
import * as z from "zod";

const Button = z.object({
  text: z.string(),
  callback_data: z.string().refine((data) => Buffer.byteLength(data) <= 64),
});
const Sent = z.looseObject({
  text: z.string().min(1).max(4096),
  reply_markup: z.object({ inline_keyboard: z.array(z.array(Button)) }).optional(),
});
const Toast = z.object({ text: z.string().max(200), show_alert: z.boolean().optional() });
const Poll = z.object({ offset: z.number().default(0), timeout: z.number().default(0) });
type Shown = z.infer<typeof Sent> & { message_id: number };

/** As much of the Bot API as this bot uses, on loopback, with Telegram's limits on length. */
export async function loopbackTelegram() {
  const messages: Shown[] = [];
  const toasts: z.infer<typeof Toast>[] = [];
  const updates: { update_id: number }[] = [];
  /** Replies to give in place of the next real ones. */
  const failures: { error_code: number; description: string; parameters?: object }[] = [];
  const events = new EventEmitter();
  async function nth<Item>(list: Item[], index: number): Promise<Item> {
    return list[index] ?? once(events, "call").then(() => nth(list, index));
  }

  const methods: Record<string, (body: unknown) => unknown> = {
    getMe: () => ({ id: 1, is_bot: true, first_name: "watch", username: "watch_bot" }),
    deleteWebhook: () => true,
    async getUpdates(body) {
      const { offset, timeout } = Poll.parse(body);
      const unseen = () => updates.filter(({ update_id }) => update_id >= offset);
      if (timeout > 0 && unseen().length === 0) await once(events, "update");
      return unseen();
    },
    sendMessage(body) {
      messages.push({ ...Sent.parse(body), message_id: messages.length + 1 });
      return messages.at(-1);
    },
    answerCallbackQuery: (body) => toasts.push(Toast.parse(body)) > 0,
  };
  const server = createServer(async (request, response) => {
    const method = methods[request.url?.split("/").at(-1) ?? ""];
    let failure = method ? failures.shift() : { error_code: 404, description: "Not Found" };
    let result: unknown;
    try {
      if (!failure) result = await method?.(await json(request).catch(() => ({})));
    } catch (error) {
      failure = { error_code: 400, description: `Bad Request: ${error}` };
    }
    response.writeHead(failure?.error_code ?? 200).end(JSON.stringify({ ok: !failure, result, ...failure }));
    events.emit("call");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = z.object({ port: z.number() }).parse(server.address());
  const chat = { token: "1:loopback", chatId: -100, operators: [7], apiRoot: `http://127.0.0.1:${port}` };

  /** The update that Telegram makes when a user presses a button. */
  function update(shown: Shown, label: string, user = 7) {
    const data = shown.reply_markup?.inline_keyboard.flat().find(({ text }) => text === label)?.callback_data;
    const message = { ...shown, date: 1, chat: { id: chat.chatId, type: "group" } };
    const update_id = updates.length + 1;
    return { update_id, callback_query: { id: `${update_id}`, from: { id: user }, message, data } };
  }
  return {
    chat,
    messages,
    toasts,
    failures,
    update,
    /** Waits for the bot's message of this index. */
    message: (index: number) => nth(messages, index),
    /** Presses a button for a bot that polls, and gives what the user is then shown. */
    press(shown: Shown, label: string, user?: number) {
      updates.push(update(shown, label, user));
      events.emit("update");
      return nth(toasts, toasts.length);
    },
    close: () => server.close().closeAllConnections(),
  };
}

export const webhookRequest = (update: object, secret: string) =>
  new Request("http://127.0.0.1/telegram", {
    method: "POST",
    headers: { "X-Telegram-Bot-Api-Secret-Token": secret },
    body: JSON.stringify(update),
  });

/** A service that is down until it is restarted. */
export function brokenService() {
  const service = {
    restarts: 0,
    isUp: (): boolean => service.restarts > 0,
    restart: (): number => ++service.restarts,
  };
  return service;
}

export function memoryDatabase(): KeyValue {
  const values = new Map<string, string>();
  return {
    get: (key) => values.get(key),
    compareAndSet: (key, expected, next) => values.get(key) === expected && Boolean(values.set(key, next)),
  };
}
