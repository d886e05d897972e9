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
  const updates: { update_id: number; callback_query: object }[] = [];
  let confirmed = 0;
  const events = new EventEmitter();
  async function nth<Item>(list: Item[], index: number): Promise<Item> {
    return list[index] ?? once(events, "call").then(() => nth(list, index));
  }

  const methods: Record<string, (body: unknown) => unknown> = {
    getMe: () => ({ id: 1, is_bot: true, first_name: "watch", username: "watch_bot" }),
    editMessageText: () => true,
    async getUpdates(body) {
      const { offset, timeout } = Poll.parse(body);
      confirmed = Math.max(confirmed, offset);
      const unseen = () => updates.filter(({ update_id }) => update_id >= confirmed);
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
    let failure = method ? undefined : { error_code: 404, description: "Not Found" };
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

  const place = { date: 1, chat: { id: chat.chatId, type: "group" } };
  return {
    chat,
    env: { TELEGRAM_URL: `${chat.apiRoot}/bot${chat.token}?chat_id=${chat.chatId}` },
    messages,
    /** The update that Telegram makes when a user types the command that an ask shows. */
    command(shown: Shown, option: string, user = 7) {
      const text = `${shown.text.match(/\/answer \S+/)} ${option}`;
      const entities = [{ type: "bot_command", offset: 0, length: "/answer".length }];
      return { update_id: 1, message: { ...place, message_id: 1, from: { id: user }, text, entities } };
    },
    /** Waits for the bot's message of this index. */
    message: (index: number) => nth(messages, index),
    /** Presses a button for a bot that polls, and gives what the user is then shown. */
    press(shown: Shown, label: string, user = 7) {
      const data = shown.reply_markup?.inline_keyboard
        .flat()
        .find(({ text }) => text === label)?.callback_data;
      const update_id = updates.length + 1;
      const callback_query = {
        id: `${update_id}`,
        from: { id: user },
        message: { ...shown, ...place },
        data,
      };
      updates.push({ update_id, callback_query });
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
