import { type Message, renderMessage, type Sink } from "@watch/ping";
import type { RunningWatch } from "@watch/runtime";
import { Api, Bot, GrammyError, InlineKeyboard } from "grammy";

export interface Chat {
  token: string;
  chatId: number;
  /** The ids of the users who may answer. Anyone in a group can press a button. */
  operators: number[];
  /** Default: Telegram's own. */
  apiRoot?: string;
}

/** Sends each ping to the chat, with an ask's options as buttons. */
export function buttonSink({ token, chatId, apiRoot }: Chat): Sink {
  const api = new Api(token, { apiRoot, timeoutSeconds: 9 });
  return {
    name: "telegram",
    async send(message, { replyTo }) {
      const text = renderMessage(message, { limit: 4096 });
      try {
        const sent = await api.sendMessage(chatId, text, {
          // As preformatted text, nothing that was watched becomes a mention, a command or a link.
          entities: [{ type: "pre", offset: 0, length: text.length }],
          reply_markup: buttonsFor(message),
          reply_parameters: replyTo
            ? { message_id: Number(replyTo), allow_sending_without_reply: true }
            : undefined,
        });
        return { outcome: "accepted", reference: String(sent.message_id) };
      } catch (error) {
        if (!(error instanceof GrammyError) || error.error_code >= 500) throw error;
        const { error_code, description: reason, parameters } = error;
        if (error_code !== 429) return { outcome: "refused", reason };
        return { outcome: "retry", reason, afterMs: (parameters.retry_after ?? 0) * 1000 };
      }
    },
  };
}

/** A button carries 64 bytes at most, so it holds the option's position and not its words. */
function buttonsFor({ id, options = [] }: Message): InlineKeyboard | undefined {
  const buttons = options.map((option, index) => InlineKeyboard.text(option, `${index}:${id}`));
  const fit = buttons.every(({ callback_data }) => new TextEncoder().encode(callback_data).length <= 64);
  return fit && buttons.length > 0 ? InlineKeyboard.from(buttons.map((button) => [button])) : undefined;
}

/** A bot that gives each operator's press to `answer`, and shows them why if it is refused. */
export function buttonBot({ token, operators, apiRoot }: Chat, answer: RunningWatch["answer"]): Bot {
  const bot = new Bot(token, { client: { apiRoot } });
  bot.callbackQuery(/^\d+:(.+)$/, async (ctx) => {
    const refuse = (why: string) => ctx.answerCallbackQuery({ text: why.slice(0, 200), show_alert: true });
    if (!operators.includes(ctx.from.id)) return refuse("Only an operator can answer this.");

    const id = ctx.match[1];
    const option = ctx.msg?.reply_markup?.inline_keyboard
      .flat()
      .find((button) => "callback_data" in button && button.callback_data === ctx.callbackQuery.data)?.text;
    if (!id || !option) return refuse("This button is no longer on its message.");

    const answered = await answer(id, { option, by: `telegram:${ctx.from.id}` });
    return answered.isOk() ? ctx.answerCallbackQuery("Answered.") : refuse(answered.error.message);
  });
  return bot;
}
