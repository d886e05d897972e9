import { WatchError } from "@watch/core";
import * as z from "zod/mini";
import type { Environment, SendContext, SendResult, Sink } from "../sink.ts";
import { exchange, pick, post, type Service } from "./post.ts";
import { type SinkOptions, settingsOf } from "./settings.ts";
import { textMessage } from "./slack-blocks.ts";

export interface SlackOptions extends SinkOptions {
  /**
   * The name of the environment variable that holds a bot token. With it, the URL is
   * `https://slack.com/api/chat.postMessage?channel=ID`, and follow-ups go in their ping's thread.
   */
  tokenEnv?: string | undefined;
}

const errorCode = z.string().check(z.regex(/^[a-z_]{1,64}$/));
export const failureSchema = pick(z.object({ error: errorCode }), ({ error }) => error);

export const webhookService: Service = {
  title: "Slack",
  // An incoming webhook answers in text, and a workflow's webhook in JSON.
  accepted: pick(z.union([z.literal("ok"), z.object({ ok: z.literal(true) })]), () => undefined),
  complaint: z.union([errorCode, failureSchema]),
};

/** A message's reference is its channel and its timestamp. */
const apiService: Service = {
  ...webhookService,
  accepted: pick(
    z.object({ ok: z.literal(true), channel: z.string(), ts: z.string() }),
    ({ channel, ts }) => `${channel} ${ts}`,
  ),
};

/** The Web API's errors that pass by themselves. */
const PASSING = /^(rate_?limited|internal_error|fatal_error|service_unavailable|request_timeout)$/;

/**
 * Posts each ping to the Slack incoming webhook whose URL is in the environment variable `env`, or as a bot.
 * For buttons, use `slack` from `@watch/ping/node`.
 */
export function slack(options: SlackOptions): Sink {
  const settings = settingsOf("slack", options, "tokenEnv");
  if (settings.answerers)
    throw new WatchError(
      "bad-sink",
      "Slack's buttons need Node. For answerers, import slack from @watch/ping/node.",
    );
  const { check, send } = destinationOf(options, settings);
  return { name: settings.name, check, send: (message, context) => send(textMessage(message), context) };
}

/** Where a sink's messages go: to an incoming webhook, or with a bot token to the Web API. */
export function destinationOf({ tokenEnv }: SlackOptions, { read, readUrl }: ReturnType<typeof settingsOf>) {
  if (tokenEnv === undefined) {
    const urlFrom = (env: Environment) => readUrl(env, "the URL of an incoming webhook");
    return {
      urlFrom,
      check: (env: Environment) => void urlFrom(env),
      send: async (content: object, context: SendContext) =>
        post(webhookService, { url: urlFrom(context.env), body: JSON.stringify(content) }, context),
    };
  }

  const urlFrom = (env: Environment) =>
    readUrl(
      env,
      "a URL such as https://slack.com/api/chat.postMessage?channel=C123",
      ({ pathname, searchParams }) =>
        pathname.endsWith("/api/chat.postMessage") && !!searchParams.get("channel"),
    );
  const tokenFrom = (env: Environment) =>
    read(env, tokenEnv, "a bot token (xoxb-…)", (text) => text.match(/^xox[\w.-]+$/)?.[0]);

  async function call(method: string, content: object, context: SendContext): Promise<SendResult> {
    const url = new URL(method, urlFrom(context.env));
    const authorization = `Bearer ${tokenFrom(context.env)}`;
    const headers = { authorization, "content-type": "application/json; charset=utf-8" };
    // The reply repeats the whole message, with its non-ASCII characters escaped.
    const request = { url, headers, body: JSON.stringify(content), maxBytes: 256 * 1024 };
    const { result, status, reply } = await exchange(apiService, request, context);
    // The Web API reports most failures with a 200.
    const error = status === 200 ? failureSchema.safeParse(reply).data : undefined;
    if (error === undefined) return result;
    return { outcome: PASSING.test(error) ? "retry" : "refused", reason: `Slack answered ${error}.` };
  }

  return {
    urlFrom,
    check: (env: Environment) => void [urlFrom(env), tokenFrom(env)],
    async send(content: object, context: SendContext) {
      const channel = urlFrom(context.env).searchParams.get("channel");
      return call(
        "chat.postMessage",
        { ...content, channel, thread_ts: context.replyTo?.split(" ")[1] },
        context,
      );
    },
    async update(content: object, context: SendContext) {
      const [channel, ts] = context.replyTo?.split(" ") ?? [];
      return call("chat.update", { ...content, channel, ts, parse: "none" }, context);
    },
  };
}
