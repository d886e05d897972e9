import * as z from "zod/mini";
import type { Environment, Sink } from "../sink.ts";
import { renderMessage } from "../template.ts";
import { pick, postUntilGone, type Service } from "./post.ts";
import { type SinkOptions, settingsOf } from "./settings.ts";

const LIMIT = 2000;
const SUPPRESS_EMBEDS = 1 << 2;
const DISCORD_HOST = /(^|\.)discord(app)?\.com$/;
/** Discord may block a client that does not name itself in this form. */
const headers = { "user-agent": "DiscordBot (watch-sdk, 1)" };

/** Discord reads no markup inside a link, and a backslash there would change where it leads. */
const LINK = /(?<=^|[\s(])https?:\/\/[a-z\d][\w\-.~:/?#=&%+]*/;
/** Headings and lists need the start of a line, which the template never gives to watched text. */
const MARKUP = /[\\*_~`|<>[\]@]|:(?!\d\d:)(?=[\w+-]+:)/;
const LINK_OR_MARKUP = new RegExp(`(${LINK.source})|${MARKUP.source}`, "g");

const service: Service = {
  title: "Discord",
  accepted: pick(z.object({ id: z.string().check(z.regex(/^\d{1,32}$/)) }), ({ id }) => id),
  complaint: pick(z.object({ message: z.string() }), ({ message }) => message),
  wait: pick(z.object({ retry_after: z.number() }), (reply) => reply.retry_after),
};

/** Posts each ping to the Discord webhook whose URL is in the environment variable `env`. */
export function discord(options: SinkOptions): Sink {
  const { name, readUrl } = settingsOf("discord", options);
  const urlFrom = (env: Environment) => readUrl(env, "the URL of a channel's webhook");
  // Discord restricts a client that keeps calling a deleted webhook, or one whose token is wrong.
  const post = postUntilGone(service, [401, 404], options.env);
  return {
    name,
    check: (env) => void urlFrom(env),
    async send(message, context) {
      const url = urlFrom(context.env);
      // Without this, Discord reports success for a message that it did not save.
      url.searchParams.set("wait", "true");
      // A copied webhook URL names no API version, and the default version has given waits in milliseconds, not
      // seconds.
      if (DISCORD_HOST.test(url.hostname))
        url.pathname = url.pathname.replace(/^\/api\/(v\d+\/)?webhooks\//, "/api/v10/webhooks/");
      const content = renderMessage(message, { limit: LIMIT, escape: escapeMarkdown });
      const body = JSON.stringify({ content, allowed_mentions: { parse: [] }, flags: SUPPRESS_EMBEDS });
      return post({ url, body, headers }, context);
    },
  };
}

function escapeMarkdown(text: string): string {
  return text.replace(LINK_OR_MARKUP, (found, link?: string) => link ?? `\\${found}`);
}
