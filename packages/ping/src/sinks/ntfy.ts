import { orThrow } from "@watch/core";
import { byteLength, oneLine } from "@watch/core/internal";
import * as z from "zod/mini";
import { answerSecret } from "../answer-link.ts";
import type { Message } from "../message.ts";
import type { AnswerChannel, Environment, SendContext, Sink } from "../sink.ts";
import { renderMessage } from "../template.ts";
import { ANSWERS, type AnswersTopic, buttonsFor, receivePresses } from "./ntfy-answers.ts";
import { basicAuth, pick, post, type Service } from "./post.ts";
import { type AnsweringOptions, settingsOf } from "./settings.ts";

/** ntfy takes a message of 4,096 bytes or more for an attachment. */
const LIMIT = 4095;
/**
 * ntfy allows a request of 8,192 bytes, and JSON escaping can double the message. This leaves room for the other
 * fields, except the buttons.
 */
const JSON_ALLOWANCE = 3600;
const TOPIC_PATH = /\/([\w-]+)\/?$/;
const LONGEST_TOPIC = 64;
const PRIORITY = { quiet: 2, info: 3, warning: 4, critical: 5 };

const service: Service = {
  title: "ntfy",
  accepted: pick(
    z.object({ event: z.literal("message"), id: z.string().check(z.regex(/^\w{1,64}$/)) }),
    ({ id }) => id,
  ),
  complaint: pick(z.object({ error: z.string() }), ({ error }) => error),
};

export interface NtfyOptions extends AnsweringOptions {
  /** The name of the environment variable that holds an access token. */
  tokenEnv?: string;
  /** Turns buttons on. ntfy cannot tell who pressed one, so every answer is recorded under the first name. */
  answerers?: AnsweringOptions["answerers"];
}

/** Publishes each ping to the ntfy topic whose URL is in the environment variable `env`. */
export function ntfy(options: NtfyOptions): Sink {
  const { name, read, readUrl, answerers: [by] = [] } = settingsOf("ntfy", options, "tokenEnv");
  const { tokenEnv } = options;
  const longest = LONGEST_TOPIC - (by === undefined ? 0 : ANSWERS.length);
  const wanted = `a URL that ends in /TOPIC${by === undefined ? "" : `, a name of at most ${longest} characters,`}`;

  function serverIn(env: Environment) {
    const url = readUrl(env, wanted, (url) => topicOf(url) !== "" && topicOf(url).length <= longest);
    const token = tokenEnv && read(env, tokenEnv, "an access token", (text) => text.match(/^[!-~]+$/)?.[0]);
    const topic = topicOf(url);
    // Only the root takes JSON, and the other way, headers, cannot carry all of Unicode.
    url.pathname = url.pathname.replace(TOPIC_PATH, "/");
    return { url, topic, headers: token ? { authorization: `Bearer ${token}` } : basicAuth(url) };
  }

  function answersIn(env: Environment): AnswersTopic {
    const { url, topic, headers } = serverIn(env);
    const address = url.origin + url.pathname + topic + ANSWERS;
    const secret = orThrow(answerSecret(env)) ?? `${address}${url.search} ${headers.authorization ?? ""}`;
    return { address, query: url.search, headers, secret };
  }

  function publish(fields: object, context: SendContext) {
    const { url, topic, headers } = serverIn(context.env);
    const body = JSON.stringify({ topic, ...fields });
    return post(service, { url, body, headers, secrets: [topic] }, context);
  }

  if (by === undefined)
    return {
      name,
      check: (env) => void serverIn(env),
      send: async (message, context) => publish(notification(message), context),
    };

  const answerChannel: AnswerChannel = {
    service: "ntfy",
    connection: (env) => JSON.stringify(answersIn(env)),
    receive: (context) =>
      receivePresses(answersIn(context.env), context, (watch, message, signal) =>
        publish(
          { title: oneLine(watch, 64), message },
          { env: context.env, now: context.clock.now(), signal },
        ),
      ),
    // A server before 2.16 ignores `sequence_id`, and shows the ending as a message of its own.
    rewrite: async (message, context) =>
      publish({ ...notification(message), priority: PRIORITY.quiet, sequence_id: context.replyTo }, context),
  };
  return {
    name,
    check: (env) => void answersIn(env),
    async send(message, context) {
      const actions = await buttonsFor(message, by, answersIn(context.env));
      if (!actions) return publish(notification(message), context);
      const shown = { ...message, howToAnswer: "Press a button.", answerUrl: undefined };
      return publish({ ...notification(shown, byteLength(JSON.stringify(actions))), actions }, context);
    },
    answerChannel,
  };
}

const topicOf = ({ pathname }: URL) => pathname.match(TOPIC_PATH)?.[1] ?? "";

/** `reserved` is how many bytes of the request are needed for something else. */
function notification(message: Message, reserved = 0) {
  const measure = (text: string) =>
    Math.max(byteLength(text), byteLength(JSON.stringify(text)) + reserved - JSON_ALLOWANCE);
  return {
    title: oneLine(message.watch, 64),
    message: renderMessage(message, { limit: LIMIT, measure }),
    priority: PRIORITY[message.severity],
  };
}
