import { timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { text as readText } from "node:stream/consumers";
import { WatchError } from "@watch/core";
import { hideSecrets, jsonOrNothing, quote, toResult } from "@watch/core/internal";
import * as z from "zod/mini";
import { acknowledge, answer, list, mute } from "../operations/ping.ts";
import type { Project } from "../operations/project.ts";

/** The page has no login, so it cannot name the person. */
const BY = "Someone on the status page";
const MAX_BYTES = 32 * 1024;

const watch = z.string();
const requestSchema = z.discriminatedUnion("verb", [
  z.object({
    verb: z.literal("answer"),
    watch,
    id: z.string(),
    option: z.optional(z.int()),
    text: z.optional(z.string()),
  }),
  z.object({ verb: z.literal("acknowledge"), watch, id: z.string() }),
  z.object({ verb: z.literal("mute"), watch, key: z.optional(z.string()), for: z.enum(["0s", "1h", "24h"]) }),
]);
/** What a button asks for. An option goes by its index, because the page may show its text escaped. */
export type ControlRequest = z.infer<typeof requestSchema>;

/** Does what a button asks, if this server's own page sent it, and says whether it counted. */
export async function obey(
  request: IncomingMessage,
  project: Project,
  { name, token }: { name: string | undefined; token: string },
): Promise<{ code: number; words: string }> {
  const refused = (code: number, why: string) => ({ code, words: `This did not count. ${why}` });
  const { origin, host, "x-watch-token": given = "", "content-length": length } = request.headers;
  const [theirs, ours] = [Buffer.from(String(given)), Buffer.from(token)];
  if (origin !== `http://${host}` || theirs.length !== ours.length || !timingSafeEqual(theirs, ours))
    return refused(
      403,
      "It came from another site, or from before the server was restarted. Try again on the page.",
    );
  if (!(Number(length) <= MAX_BYTES)) return refused(413, "An answer may have 4,000 characters at most.");
  const wish = requestSchema.safeParse(jsonOrNothing(await readText(request))).data;
  if (!wish || (name !== undefined && wish.watch !== name))
    return refused(400, "The page has no such button.");

  const done = await toResult(() => carryOut(project, wish));
  return done.isOk() ? { code: 200, words: done.value } : refused(409, hideSecrets(done.error.message));
}

async function carryOut(project: Project, wish: ControlRequest): Promise<string> {
  switch (wish.verb) {
    case "answer": {
      const { watch, id, option: index, text } = wish;
      const ask = (await list(project, watch)).openPings.find((ping) => ping.id === id);
      if (!ask || ask.ended) throw new WatchError("not-open", ask?.ended ?? "The ask is no longer open.");
      const option = index === undefined ? undefined : ask.options?.[index];
      if (ask.options?.length ? option === undefined : text === undefined)
        throw new WatchError(
          "bad-answer",
          ask.options?.length ? "Choose an option." : "Type an answer first.",
        );
      await answer(project, watch, { id, option, text, by: BY });
      return `Counted. You answered ${quote(option ?? text ?? "")} to ${watch}.`;
    }
    case "acknowledge":
      await acknowledge(project, wish.watch, { ping: wish.id, by: BY });
      return "Acknowledged. It stays open, with no more reminders.";
    case "mute":
      await mute(project, wish.watch, { key: wish.key, for: wish.for });
      return wish.for === "0s"
        ? `The mute on ${wish.watch} is lifted.`
        : `Muted ${wish.watch} for ${wish.for}.`;
  }
}
