import * as z from "zod/mini";
import type { Environment, Sink } from "../sink.ts";
import { renderMessage } from "../template.ts";
import { pick, post, type Service } from "./post.ts";
import { type SinkOptions, settingsOf } from "./settings.ts";

const LIMIT = 4096;
const MAX_ENTITIES = 100;
const BOT_PATH = /(\/bot[^/]+)(?:\/sendMessage)?\/?$/i;

const service: Service = {
  title: "Telegram",
  accepted: pick(z.object({ ok: z.literal(true), result: z.object({ message_id: z.int() }) }), ({ result }) =>
    String(result.message_id),
  ),
  complaint: z.union([
    // A group's id changes when it becomes a supergroup, and the new one is hard to find elsewhere.
    pick(
      z.object({ parameters: z.object({ migrate_to_chat_id: z.int() }) }),
      ({ parameters }) => `the group is now a supergroup. Change chat_id to ${parameters.migrate_to_chat_id}`,
    ),
    pick(z.object({ description: z.string() }), ({ description }) => description),
  ]),
  wait: pick(
    z.object({ parameters: z.object({ retry_after: z.number() }) }),
    ({ parameters }) => parameters.retry_after,
  ),
};

/**
 * Sends each ping through a Telegram bot, and a follow-up as a reply to it. The environment variable
 * `env` holds `https://api.telegram.org/botTOKEN?chat_id=ID`.
 */
export function telegram(options: SinkOptions): Sink {
  const { name, readUrl } = settingsOf("telegram", options);
  const urlFrom = (env: Environment) =>
    readUrl(
      env,
      "a URL that ends in /botTOKEN?chat_id=ID",
      (url) => BOT_PATH.test(url.pathname) && Boolean(url.searchParams.get("chat_id")),
    );
  return {
    name,
    check: (env) => void urlFrom(env),
    async send(message, context) {
      const url = urlFrom(context.env);
      const token = url.pathname.match(BOT_PATH)?.[1]?.slice("/bot".length) ?? "";
      const text = renderMessage(message, { limit: LIMIT });
      const repliesTo = Number(context.replyTo);
      const body = JSON.stringify({
        chat_id: url.searchParams.get("chat_id"),
        text,
        entities: mentionsAsCode(text),
        link_preview_options: { is_disabled: true },
        ...(repliesTo > 0 && {
          reply_parameters: { message_id: repliesTo, allow_sending_without_reply: true },
        }),
      });
      url.pathname = url.pathname.replace(BOT_PATH, "$1/sendMessage");
      for (const key of ["chat_id", "text", "parse_mode"]) url.searchParams.delete(key);
      return post(service, { url, body, secrets: [token] }, context);
    },
  };
}

/** Telegram finds `@name` even in plain text, except where that is marked as code. */
function mentionsAsCode(text: string) {
  const mentions = [...text.matchAll(/(?<!\w)@\w+/g)];
  if (mentions.length > MAX_ENTITIES) return [{ type: "pre", offset: 0, length: text.length }];
  return mentions.map((found) => ({ type: "code", offset: found.index, length: found[0].length }));
}
