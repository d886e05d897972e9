import { jsonOrNothing, MINUTE, oneLine, SECOND, within } from "@watch/core/internal";
import * as z from "zod/mini";
import { signAsk, verifyAsk } from "../ask-id.ts";
import type { Message } from "../message.ts";
import type { ReceiveContext, Reply, SendResult } from "../sink.ts";
import { noAnswer } from "./post.ts";

/** A button publishes a signed press to a second topic, which the watch reads. So it needs no address of its own. */

export const ANSWERS = "-answers";
const MAX_BUTTONS = 3;
/** A press that did not count is not worth a notification after this long. */
const RECENT = 10 * MINUTE;
/** ntfy.sh grants one more request in this time. */
const RECONNECT = 5 * SECOND;
/** Far more than any event of ntfy's. */
const LONGEST_LINE = 256 * 1024;
const NOT_NTFY = "The reply was not ntfy's. Check the URL.";

export interface AnswersTopic {
  /** It holds no credential, because every subscriber can read a button. */
  address: string;
  query: string;
  headers: { authorization?: string };
  secret: string;
}

const eventSchema = z.object({
  id: z.string(),
  event: z.string(),
  time: z.number(),
  message: z.optional(z.string()),
});
type TopicEvent = z.infer<typeof eventSchema>;

const pressSchema = z.object({ token: z.string(), option: z.int(), by: z.string() });

/** The name travels in the button, since watches that share a topic may differ in it. So it is signed too. */
const keyFor = (secret: string, by: string) => `${secret} ${by}`;

/** A button for each option, or none if they do not all fit: showing only some would steer the answer. */
export async function buttonsFor(message: Message, name: string, { address, secret }: AnswersTopic) {
  const { type, id, ended, options = [] } = message;
  if (type !== "ask" || ended !== undefined || options.length === 0 || options.length > MAX_BUTTONS)
    return undefined;
  const by = oneLine(name, 64);
  const token = await signAsk(id, keyFor(secret, by));
  return options.map((text, option) => ({
    action: "http",
    // ntfy decodes `=?…?=` as in a mail header, and only then parses the buttons.
    label: oneLine(text, 100).replaceAll("=?", "=\u200b?"),
    url: address,
    method: "POST",
    body: JSON.stringify({ token, option, by }),
    clear: true,
  }));
}

/**
 * Takes every press that ntfy holds, and then each new one if it may wait. It keeps no place in the topic, so a
 * crash cannot skip a press, and the store knows which it has had.
 */
export async function receivePresses(
  topic: AnswersTopic,
  context: ReceiveContext,
  tell: (watch: string, text: string, signal: AbortSignal) => Promise<SendResult>,
): Promise<{ afterMs: number }> {
  const { take, clock, signal } = context;
  for await (const event of eventsIn(topic, context)) {
    const reply = await replyIn(event, topic.secret);
    if (!reply) continue;
    const { counted, repeated, text, ask } = await take(reply);
    // Every reader gets every press, so one for an unknown ask may have counted in another store.
    if (!ask || repeated || (!counted && clock.now() - event.time * SECOND > RECENT)) continue;
    const limit = { what: "Confirming a press", timeout: 10 * SECOND, clock, signal };
    const words = `${oneLine(ask.title ?? ask.key, 200)}: ${oneLine(text, 600)}`;
    const told = await within(limit, (signal) => tell(ask.watch, words, signal));
    if (told.outcome !== "accepted") throw new Error(`A press was stored, but not confirmed. ${told.reason}`);
  }
  return { afterMs: RECONNECT };
}

async function replyIn({ id, event, message = "" }: TopicEvent, secret: string): Promise<Reply | undefined> {
  const press = event === "message" ? pressSchema.safeParse(jsonOrNothing(message)).data : undefined;
  if (!press) return undefined;
  const { token, option, by } = press;
  const ask = await verifyAsk(token, keyFor(secret, by));
  return ask === undefined ? undefined : { id, ask, option, by };
}

async function* eventsIn(topic: AnswersTopic, context: ReceiveContext): AsyncGenerator<TopicEvent> {
  const reader = (await open(topic, context))?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  let heard = false;
  try {
    while (reader) {
      const chunk = await reader.read().catch(() => undefined);
      // Subscriptions break in time, and `fetch` ends one that falls silent. The next one shows whether ntfy is down.
      if (!chunk && !(context.wait && heard)) throw new Error("ntfy broke off its reply.");
      if (!chunk || chunk.done) break;
      const lines = (rest + chunk.value).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) {
        const event = eventSchema.safeParse(jsonOrNothing(line)).data;
        if (!event) throw new Error(NOT_NTFY);
        heard = true;
        yield event;
      }
      if (rest.length > LONGEST_LINE) throw new Error(NOT_NTFY);
    }
    if (rest !== "" && !heard) throw new Error(NOT_NTFY);
  } finally {
    // It rejects only with the break that was dealt with above.
    await reader?.cancel().catch(() => undefined);
  }
}

async function open({ address, query, headers }: AnswersTopic, { wait, signal }: ReceiveContext) {
  const url = new URL(`${address}/json${query}`);
  url.searchParams.set("since", "all");
  if (!wait) url.searchParams.set("poll", "1");
  const { ok, status, body } = await fetch(url, { headers, signal, redirect: "manual" }).catch((thrown) => {
    throw new Error(noAnswer("ntfy", thrown));
  });
  if (ok) return body;
  await body?.cancel();
  const fix = status === 401 || status === 403 ? ` Let the watch's user read the topic TOPIC${ANSWERS}.` : "";
  throw new Error(`ntfy answered ${status}.${fix}`);
}
