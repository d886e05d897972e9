import type { Message } from "../message.ts";
import type { Sink } from "../sink.ts";
import { renderMessage } from "../template.ts";

/** Prints each ping. It writes to stderr by default, which leaves stdout to the wake lines. */
export function consoleSink({ name = "console", write = (text: string) => console.error(text) } = {}): Sink {
  return { name, send: (message) => write(renderMessage(withoutLinks(message))) };
}

/** What is printed tends to end in a log, where anyone who reads it could use the link. */
function withoutLinks({ answerUrl, items, ...message }: Message): Message {
  return { ...message, items: items?.map(withoutLinks) };
}
