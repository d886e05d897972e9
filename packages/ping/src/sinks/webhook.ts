import { WatchError } from "@watch/core";
import type { Environment, Sink } from "../sink.ts";
import { renderMessage } from "../template.ts";

/** Posts each ping as JSON to the URL in the environment variable `env`. */
export function webhook({
  env: variable,
  name = `webhook:${variable}`,
}: {
  env: string;
  name?: string;
}): Sink {
  const urlFrom = (env: Environment) => {
    const url = env[variable];
    if (url && URL.canParse(url)) return url;
    throw new WatchError(
      "missing-secret",
      `The sink ${name} needs a URL in the environment variable ${variable}. Set it.`,
    );
  };
  return {
    name,
    check: urlFrom,
    async send(message, { signal, env }) {
      const body = JSON.stringify({ ...message, text: renderMessage(message) });
      const headers = { "content-type": "application/json", "webhook-id": message.id };
      const reply = await fetch(urlFrom(env), {
        method: "POST",
        headers,
        body,
        signal,
        redirect: "manual",
      }).catch(() => null);
      await reply?.body?.cancel();
      if (reply?.ok) return { outcome: "accepted" };
      return {
        outcome: "retry",
        reason: reply ? `The webhook answered ${reply.status}.` : "The webhook did not answer.",
      };
    },
  };
}
