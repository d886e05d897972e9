import { SECOND } from "@watch/core/internal";
import * as z from "zod/mini";
import { hmac } from "../hmac.ts";
import type { Environment, Sink } from "../sink.ts";
import { renderMessage } from "../template.ts";
import { pick, postUntilGone, type Service } from "./post.ts";
import { type SinkOptions, settingsOf } from "./settings.ts";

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
  const post = postUntilGone(service, [410], options.env);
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

/** The key in a Standard Webhooks secret: base64, usually after `whsec_`. Anything else gives nothing. */
export function parseSecret(secret: string): Uint8Array<ArrayBuffer> | undefined {
  try {
    const key = Uint8Array.from(atob(secret.replace(/^whsec_/, "")), (byte) => byte.charCodeAt(0));
    return key.length > 0 ? key : undefined;
  } catch {
    return undefined;
  }
}

/** The value of the `webhook-signature` header. */
export async function sign(key: Uint8Array<ArrayBuffer>, id: string, timestamp: string, body: string) {
  const digest = await hmac(key, `${id}.${timestamp}.${body}`);
  return `v1,${btoa(String.fromCharCode(...digest))}`;
}
