import { SECOND } from "@watch/core/internal";
import * as z from "zod/mini";
import type { Environment, Sink } from "../sink.ts";
import { renderMessage } from "../template.ts";
import { postUntilGone } from "./gone.ts";
import { pick, type Service } from "./post.ts";
import { type SinkOptions, settingsOf } from "./settings.ts";
import { parseSecret, sign } from "./signature.ts";

const service: Service = { title: "The webhook", accepted: pick(z.unknown(), () => undefined) };

export interface WebhookOptions extends SinkOptions {
  /** The name of the environment variable that holds the signing secret, `whsec_` and base64. */
  secretEnv?: string;
}

/** Posts each ping as JSON, with Standard Webhooks headers, to the URL in the environment variable `env`. */
export function webhook(options: WebhookOptions): Sink {
  const { name, read, readUrl } = settingsOf("webhook", options, "secretEnv");
  const { secretEnv } = options;
  const secretsFrom = (env: Environment) => ({
    url: readUrl(env, "an http or https URL"),
    key: secretEnv ? read(env, secretEnv, "a signing secret (whsec_ and base64)", parseSecret) : undefined,
  });
  const post = postUntilGone(service, 410, options.env);
  return {
    name,
    check: (env) => void secretsFrom(env),
    async send(message, context) {
      const { url, key } = secretsFrom(context.env);
      const body = JSON.stringify({ ...message, text: renderMessage(message) });
      const timestamp = String(Math.floor(context.now / SECOND));
      const headers = {
        "webhook-id": message.id,
        "webhook-timestamp": timestamp,
        ...(key && { "webhook-signature": await sign(key, message.id, timestamp, body) }),
      };
      return post({ url, body, headers }, context);
    },
  };
}
