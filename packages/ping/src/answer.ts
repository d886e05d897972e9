import type { Instant, WatchError } from "@watch/core";
import { fail, formatTime, quote, validate } from "@watch/core/internal";
import { ok, type Result } from "neverthrow";
import * as z from "zod/mini";
import { type Answer, type Pings, withIncident } from "./state.ts";

const words = z.string().check(z.regex(/\S/, "must not be blank"), z.maxLength(4000));
const replySchema = z.strictObject({ option: z.optional(words), text: z.optional(words), by: words });

/** One of the ask's options, a text, or both, and who gave it. */
export type Reply = z.input<typeof replySchema>;

/**
 * Takes the one answer to an ask. It names the ping's id and not its key, so that a late yes never
 * approves a newer ask.
 */
export function answer(
  pings: Pings,
  id: string,
  reply: Reply,
  now: Instant,
): Result<{ pings: Pings; answer: Answer }, WatchError> {
  return validate(replySchema, reply, "bad-answer", "The answer").andThen(({ option: chosen, text, by }) => {
    if (chosen === undefined && text === undefined)
      return fail("bad-answer", "An answer needs an option or a text. Give one.");
    const incident = pings.incidents.find(({ message }) => message.id === id);
    if (!incident)
      return fail(
        "not-open",
        `The ping ${quote(String(id))} is not open: it has closed, or the id is wrong. Answer one that is.`,
      );

    const { key, type, options = [], expiresAt } = incident.message;
    if (type !== "ask") return fail("not-an-ask", `The ping ${id} is a report, and takes no answer.`);
    if (incident.answer)
      return fail(
        "already-answered",
        `The ping ${id} was answered by ${incident.answer.by} at ${incident.answer.at}.`,
      );
    if (expiresAt && +now >= Date.parse(expiresAt))
      return fail("expired", `The ping ${id} expired at ${expiresAt}.`);

    const option =
      options.length === 0
        ? chosen
        : [chosen, ...options].find(
            (known) => options.includes(known ?? "") && known?.toLowerCase() === chosen?.toLowerCase(),
          );
    if (chosen !== undefined && option === undefined) {
      return fail("unknown-option", `${quote(chosen)} is not an option. Use one of: ${options.join(", ")}.`);
    }
    const given = { ping: id, key, option, text, by, at: formatTime(now) };
    return ok({ pings: withIncident(pings, { ...incident, answer: given }), answer: given });
  });
}
