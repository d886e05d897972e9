import * as z from "zod/mini";
import type { Environment, Sink } from "../sink.ts";
import { renderMessage } from "../template.ts";
import { pick, post, type Service } from "./post.ts";
import { type SinkOptions, settingsOf } from "./settings.ts";

/** Slack truncates at 40,000 characters, but advises this many. */
const LIMIT = 4000;

const errorCode = z.string().check(z.regex(/^[a-z_]+$/));

const service: Service = {
  title: "Slack",
  // An incoming webhook answers in text, and a workflow's webhook in JSON.
  accepted: pick(z.union([z.literal("ok"), z.object({ ok: z.literal(true) })]), () => undefined),
  complaint: z.union([errorCode, pick(z.object({ error: errorCode }), ({ error }) => error)]),
};

/** Posts each ping to the Slack incoming webhook whose URL is in the environment variable `env`. */
export function slack(options: SinkOptions): Sink {
  const { name, readUrl } = settingsOf("slack", options);
  const urlFrom = (env: Environment) => readUrl(env, "the URL of an incoming webhook");
  return {
    name,
    check: (env) => void urlFrom(env),
    async send(message, context) {
      const text = renderMessage(message, { limit: LIMIT, escape: escapeEntities });
      const body = JSON.stringify({ text, mrkdwn: false, unfurl_links: false, unfurl_media: false });
      return post(service, { url: urlFrom(context.env), body }, context);
    },
  };
}

function escapeEntities(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
