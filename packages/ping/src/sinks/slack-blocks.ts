import { oneLine } from "@watch/core/internal";
import * as z from "zod/mini";
import { shortId } from "../ask-id.ts";
import type { Message } from "../message.ts";
import type { Reply } from "../sink.ts";
import { renderMessage } from "../template.ts";

/** What a message looks like in Slack, and how a press on one reads. */

/** Slack truncates at 40,000 characters, but advises this many. */
const MAX_TEXT = 4000;
const MAX_SECTION = 3000;
const MAX_LABEL = 75;

/** A button's `action_id` holds its ask and its option's index. That of a box for words has no index. */
const ACTION_ID = /^watch-answer:([^:]+)(?::(\d+))?$/;

const plain = (text: string) => ({ type: "plain_text", text, emoji: false });

const asText = (text: string) => ({ text, mrkdwn: false, unfurl_links: false, unfurl_media: false });

function escapeEntities(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

export function textMessage(message: Message) {
  return asText(renderMessage(message, { limit: MAX_TEXT, escape: escapeEntities }));
}

/** An ask with the means to answer it, or without them once it has ended. Slack shows `text` in notifications. */
export function askMessage({ answerUrl: _url, howToAnswer: _how, ...ask }: Message) {
  const { options = [], ended } = ask;
  const howToAnswer = options.length > 0 ? "Press a button." : "Type in the box, and press Enter.";
  const shown = ended === undefined ? { ...ask, howToAnswer } : ask;
  const section = { type: "section", text: plain(renderMessage(shown, { limit: MAX_SECTION })) };
  return { ...textMessage(shown), blocks: ended === undefined ? [section, controlsOf(ask)] : [section] };
}

/** An ask has at most 25 options, which is as many buttons as one block holds. */
function controlsOf({ id, about, options = [] }: Message) {
  const actionId = `watch-answer:${shortId(about ?? id)}`;
  if (options.length === 0) {
    const element = { type: "plain_text_input", action_id: actionId };
    return { type: "input", dispatch_action: true, label: plain("Your answer"), element };
  }
  // Options that are cut may look alike, so they are numbered.
  const numbered = options.some((option) => oneLine(option).length > MAX_LABEL);
  const elements = options.map((option, index) => ({
    type: "button",
    action_id: `${actionId}:${index}`,
    text: plain(oneLine(numbered ? `${index + 1}. ${option}` : option, MAX_LABEL)),
  }));
  return { type: "actions", elements };
}

/** Words that only the person who pressed sees. */
export function privateNote(text: string) {
  return {
    ...asText(escapeEntities(text.slice(0, MAX_TEXT))),
    response_type: "ephemeral",
    replace_original: false,
  };
}

const pressSchema = z.object({
  type: z.literal("block_actions"),
  user: z.object({ id: z.string(), username: z.optional(z.string()) }),
  response_url: z.optional(z.string()),
  actions: z.tuple([
    z.object({ action_id: z.string(), action_ts: z.string(), value: z.nullish(z.string()) }),
  ]),
});

export interface Press {
  reply: Reply;
  responseUrl: string | undefined;
}

/** Gives nothing for an interaction that is not with an ask. */
export function readPress(payload: unknown): Press | undefined {
  const press = pressSchema.safeParse(payload).data;
  if (!press) return undefined;
  const {
    user,
    actions: [action],
  } = press;
  const [, ask, index] = ACTION_ID.exec(action.action_id) ?? [];
  if (ask === undefined) return undefined;
  const answer = index === undefined ? { text: action.value ?? "" } : { option: Number(index) };
  const by = user.username ? `${user.username} (${user.id})` : user.id;
  const reply = { id: `${user.id} ${action.action_ts}`, ask, from: user.id, by, ...answer };
  return { reply, responseUrl: press.response_url };
}
