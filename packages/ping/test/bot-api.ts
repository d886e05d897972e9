import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { eventually } from "../../repo-checks/test/eventually.ts";

export const TOKEN = "42:AAHsecretOfTheBot";
export const ANN = { id: 4711, first_name: "Ann" };
export const EVE = { id: 666, first_name: "Eve" };
const BOT = { id: 42, is_bot: true, first_name: "watch" };
const CHAT = { id: -100, type: "group" };

export const refusal = (error_code, description, parameters) => ({ error_code, description, parameters });
function demand(condition, fault) {
  if (!condition) throw refusal(400, `Bad Request: ${fault}`);
}

/** Telegram's Bot API on loopback, for one test, with its documented limits. Its time moves only by `age`. */
export async function botApi() {
  const events = new EventEmitter();
  const presses = new Map();
  let [now, ids, updates] = [0, 0, []];
  const held = () => {
    updates = updates.filter(({ until }) => now < until);
    return updates.map(({ update }) => update);
  };
  function push(update, seconds) {
    updates.push({ update: { update_id: ++ids, ...update }, until: now + seconds });
    events.emit("wake");
  }
  function checked({ chat_id, text, entities = [], reply_markup }) {
    demand(Number(chat_id) === CHAT.id, "chat not found");
    demand(text.length > 0 && text.length <= 4096 && entities.length <= 100, "message is too long");
    const buttons = reply_markup?.inline_keyboard.flat() ?? [];
    demand(buttons.length <= 100, "reply markup is too long");
    for (const { text, callback_data: data } of buttons)
      demand(text && data && Buffer.byteLength(data) <= 64, "BUTTON_DATA_INVALID");
    return { text, buttons };
  }

  const methods = {
    sendMessage(body) {
      const repliesTo = body.reply_parameters?.message_id;
      api.messages.push({ message_id: ++ids, from: BOT, chat: CHAT, repliesTo, ...checked(body) });
      return api.messages.at(-1);
    },
    editMessageText(body) {
      const message = api.messages.find(({ message_id }) => message_id === body.message_id);
      demand(message, "message to edit not found");
      demand(message.text !== body.text, "message is not modified");
      return Object.assign(message, checked(body));
    },
    answerCallbackQuery({ callback_query_id: id, text }) {
      demand(text.length <= 200, "MESSAGE_TOO_LONG");
      demand(
        now < presses.get(id) + 15,
        "query is too old and response timeout expired or query ID is invalid",
      );
      presses.delete(id);
      return api.alerts.push(text) > 0;
    },
    async getUpdates({ offset = 0, limit = 100, timeout = 0 }, response) {
      demand(limit >= 1 && limit <= 100 && timeout >= 0 && timeout <= 50, "out of range");
      events.emit("wake", refusal(409, "Conflict: terminated by other getUpdates request"));
      updates = updates.filter(({ update }) => update.update_id >= offset);
      if (timeout > 0 && held().length === 0) {
        const closed = new AbortController();
        response.once("close", () => closed.abort());
        const [conflict] = await once(events, "wake", closed).catch(() => []);
        if (conflict) api.conflicts++;
        if (conflict) throw conflict;
      }
      return held().slice(0, limit);
    },
  };

  const server = createServer(async (request, response) => {
    const [, bot, method] = new URL(request.url, "http://host").pathname.split("/");
    try {
      const body = await json(request);
      if (bot !== `bot${TOKEN}`) throw refusal(401, "Unauthorized");
      api.calls.push(method);
      await api.before(method, body);
      response.end(JSON.stringify({ ok: true, result: await methods[method](body, response) }));
    } catch (thrown) {
      response.writeHead(thrown.error_code ?? 500).end(JSON.stringify({ ok: false, ...thrown }));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());

  const api = {
    env: { TELEGRAM: `http://127.0.0.1:${server.address().port}/bot${TOKEN}?chat_id=${CHAT.id}` },
    ...{ messages: [], alerts: [], calls: [], conflicts: 0, held },
    /** Runs before each call. It may wait, or throw a `refusal`. */
    before: (_method, _body) => undefined,
    age: (seconds) => (now += seconds),
    isPolled: () => events.listenerCount("wake") > 0,
    /** Waits for a message of the bot's that matches. */
    shown: (pattern) =>
      eventually(() => {
        const found = api.messages.find(({ text }) => pattern.test(text));
        if (!found) throw new Error(`No ${pattern} in ${JSON.stringify(api.messages)}`);
        return structuredClone(found);
      }),
    press(message, label, from = ANN) {
      const id = `press-${++ids}`;
      presses.set(id, now);
      const data = message.buttons.find(({ text }) => text === label).callback_data;
      push({ callback_query: { id, from, message, data } }, 150);
    },
    say: (text, reply_to_message, from = ANN, more = {}) =>
      push({ message: { message_id: ++ids, chat: CHAT, from, text, reply_to_message, ...more } }, 86_400),
  };
  return api;
}
