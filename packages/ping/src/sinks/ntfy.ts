import { byteLength, oneLine } from "@watch/core/internal";
import * as z from "zod/mini";
import type { Environment, Sink } from "../sink.ts";
import { renderMessage } from "../template.ts";
import { pick, post, type Service } from "./post.ts";
import { type SinkOptions, settingsOf } from "./settings.ts";

/** ntfy takes a message of 4,096 bytes or more for an attachment. */
const LIMIT = 4095;
/**
 * ntfy allows a request of 8,192 bytes, and JSON escaping can double the message. This leaves room for the other
 * fields.
 */
const JSON_ALLOWANCE = 3600;
const TOPIC_PATH = /\/([\w-]{1,64})\/?$/;
const PRIORITY = { info: 3, warning: 4, critical: 5 };

const service: Service = {
  title: "ntfy",
  accepted: pick(
    z.object({ event: z.literal("message"), id: z.string().check(z.regex(/^\w{1,64}$/)) }),
    ({ id }) => id,
  ),
  complaint: pick(z.object({ error: z.string() }), ({ error }) => error),
};

export interface NtfyOptions extends SinkOptions {
  /** The name of the environment variable that holds an access token. */
  tokenEnv?: string;
}

/** Publishes each ping to the ntfy topic whose URL is in the environment variable `env`. */
export function ntfy(options: NtfyOptions): Sink {
  const { name, read, readUrl } = settingsOf("ntfy", options, "tokenEnv");
  const { tokenEnv } = options;
  const secretsFrom = (env: Environment) => ({
    url: readUrl(env, "a URL that ends in /TOPIC", (url) => TOPIC_PATH.test(url.pathname)),
    token: tokenEnv && read(env, tokenEnv, "an access token", (text) => text.match(/^[!-~]+$/)?.[0]),
  });
  return {
    name,
    check: (env) => void secretsFrom(env),
    async send(message, context) {
      const { url, token } = secretsFrom(context.env);
      const topic = url.pathname.match(TOPIC_PATH)?.[1] ?? "";
      // Only the root takes JSON, and the other way, headers, cannot carry all of Unicode.
      url.pathname = url.pathname.replace(TOPIC_PATH, "/");
      const body = JSON.stringify({
        topic,
        title: oneLine(message.watch, 64),
        message: renderMessage(message, { limit: LIMIT, measure }),
        priority: PRIORITY[message.severity],
      });
      const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
      return post(service, { url, body, headers, secrets: [topic] }, context);
    },
  };
}

function measure(text: string): number {
  return Math.max(byteLength(text), byteLength(JSON.stringify(text)) - JSON_ALLOWANCE);
}
