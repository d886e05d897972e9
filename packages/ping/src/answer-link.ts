import type { WatchError } from "@watch/core";
import { fail } from "@watch/core/internal";
import { ok, type Result } from "neverthrow";
import { signAsk } from "./ask-id.ts";
import type { Message } from "./message.ts";
import type { Environment } from "./sink.ts";

const SHORTEST_SECRET = 16;

/** The secret that signs links and buttons, if one is set. */
export function answerSecret({
  WATCH_ANSWER_SECRET: given,
}: Environment): Result<string | undefined, WatchError> {
  const secret = given?.trim() || undefined;
  if (secret === undefined || secret.length >= SHORTEST_SECRET) return ok(secret);
  return fail(
    "missing-secret",
    "WATCH_ANSWER_SECRET is too short to be safe. Make one with `openssl rand -hex 32`.",
  );
}

/** Where links lead and what signs them, if links are turned on. */
export function linkSettings(
  env: Environment,
): Result<{ url: string; secret: string } | undefined, WatchError> {
  const url = env.WATCH_ANSWER_URL?.trim();
  if (!url) return ok(undefined);
  if (!/^https?:\/\/\S+$/i.test(url) || !URL.canParse(url))
    return fail(
      "missing-secret",
      "WATCH_ANSWER_URL is not a URL. Write it like https://bot.example.com/watch.",
    );
  return answerSecret(env).andThen((secret) =>
    secret === undefined
      ? fail(
          "missing-secret",
          "WATCH_ANSWER_URL needs WATCH_ANSWER_SECRET. Make one with `openssl rand -hex 32`.",
        )
      : ok({ url, secret }),
  );
}

/** Tells the reader of an ask, or of its reminder, how to answer: at a signed link if there are links, or else by a command. */
export async function withWayToAnswer(
  message: Message,
  env: Environment,
  openAsk: (id: string) => Message | undefined,
): Promise<Message> {
  const { items, type, watch, about } = message;
  if (items)
    return { ...message, items: await Promise.all(items.map((item) => withWayToAnswer(item, env, openAsk))) };
  const id = type === "reminder" ? about : message.id;
  const ask = id === undefined ? undefined : openAsk(id);
  if (!ask) return message;
  const reply = ask.options?.length ? "--option OPTION" : "--text TEXT";
  const told = { ...message, howToAnswer: `watchctl ping answer ${watch} ${id} ${reply}` };
  // A wrong setting stops the watch from starting. Any other process still gets the ask out.
  const link = linkSettings(env).unwrapOr(undefined);
  if (!link) return told;
  const url = new URL(link.url);
  url.searchParams.set("ask", await signAsk(ask.id, link.secret));
  return { ...told, answerUrl: url.href };
}
