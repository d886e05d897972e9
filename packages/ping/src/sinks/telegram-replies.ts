import { oneLine } from "@watch/core/internal";
import * as z from "zod/mini";
import { shortId } from "../ask-id.ts";
import type { Message } from "../message.ts";
import type { Reply } from "../sink.ts";

/** An ask's buttons, and which of a bot's updates are replies to an ask. */

/** Telegram refuses a keyboard that is too large. Later options are chosen by replying. */
const MAX_BUTTONS = 30;
const MAX_LABEL = 64;
const BUTTON_DATA = /^(~?[\w-]+):(\d{1,3})$/;
export const ID_LABEL = "Ping id: ";

/** One row for each option. A button carries 64 bytes, so it holds the option's index and not its words. */
export function buttonsFor({ type, id, about, options = [], ended }: Message) {
  if (type !== "ask" || ended !== undefined) return [];
  return options
    .slice(0, MAX_BUTTONS)
    .map((option, index) => [
      { text: oneLine(option, MAX_LABEL), callback_data: `${shortId(about ?? id)}:${index}` },
    ]);
}

const userSchema = z.object({ id: z.int(), first_name: z.optional(z.string()) });
const placeSchema = z.object({ message_id: z.int(), chat: z.object({ id: z.int() }) });
const pressSchema = z.object({
  callback_query: z.object({ id: z.string(), from: userSchema, data: z.string(), message: placeSchema }),
});
const typedSchema = z.object({
  message: z.extend(placeSchema, {
    from: userSchema,
    sender_chat: z.optional(z.object({})),
    text: z.optional(z.string()),
    reply_to_message: z.object({ from: userSchema, text: z.string() }),
  }),
});

export interface Incoming {
  reply: Reply;
  /** The message that was pressed or typed. */
  place: z.infer<typeof placeSchema>;
  /** The id by which a press is acknowledged. */
  press?: string;
}

/** The reply that an update holds, or `undefined` if it is anything else, such as chatter. */
export function readUpdate(update: unknown, botId: number): Incoming | undefined {
  const press = pressSchema.safeParse(update).data?.callback_query;
  if (press) {
    const [, ask, index] = BUTTON_DATA.exec(press.data) ?? [];
    if (!ask) return undefined;
    const reply = { id: press.id, ask, option: Number(index), ...sender(press.from) };
    return { reply, place: press.message, press: press.id };
  }

  const typed = typedSchema.safeParse(update).data?.message;
  // Anyone can write a message that looks like an ask, to draw a "yes" that was meant for something else.
  if (typed?.reply_to_message.from.id !== botId) return undefined;
  const ask = askIn(typed.reply_to_message.text);
  if (!ask) return undefined;
  // Everyone who writes in the name of a group or a channel has the same user id, so it proves nothing.
  const who = typed.sender_chat ? { by: "anonymous" } : sender(typed.from);
  return {
    reply: { id: `${typed.chat.id}/${typed.message_id}`, ask, text: typed.text, ...who },
    place: typed,
  };
}

function sender({ id, first_name }: z.infer<typeof userSchema>) {
  return { from: String(id), by: first_name ? `${first_name} (telegram:${id})` : `telegram:${id}` };
}

/** The one ask that a message of ours names. Watched text never starts a line, so it cannot name another. */
function askIn(text: string): string | undefined {
  const isAboutReport = text.startsWith("REMINDER ") && !text.includes("\nTo answer: ");
  const [line, another] = text.split("\n").filter((line) => line.startsWith(ID_LABEL));
  return isAboutReport || another ? undefined : line?.slice(ID_LABEL.length);
}
