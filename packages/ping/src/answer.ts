import type { Instant, WatchError } from "@watch/core";
import { fail, formatTime, quote, validate } from "@watch/core/internal";
import { ok, type Result } from "neverthrow";
import * as z from "zod/mini";
import { endingOf, showEnding } from "./ending.ts";
import { type Answer, findIncident, type Incident, type Pings, withIncident } from "./state.ts";

const words = z.string().check(z.regex(/\S/, "must not be blank"), z.maxLength(4000));
const replySchema = z.strictObject({ option: z.optional(words), text: z.optional(words), by: words });

/** One of the ask's options, a text, or both, and who gave it. */
export type AnswerDraft = z.input<typeof replySchema>;

const withId = (pings: Pings, id: string) => pings.incidents.find(({ message }) => message.id === id);
const notOpen = (id: string) =>
  fail("not-open", `The ping ${quote(String(id))} is not open: it has closed, or the id is wrong.`);

/**
 * Takes the one answer to an ask. It names the ping's id and not its key, so that a late yes never
 * approves a newer ask.
 */
export function answer(
  pings: Pings,
  id: string,
  reply: AnswerDraft,
  now: Instant,
): Result<{ pings: Pings; answer: Answer }, WatchError> {
  return validate(replySchema, reply, "bad-answer", "The answer").andThen(({ option: chosen, text, by }) => {
    if (chosen === undefined && text === undefined)
      return fail("bad-answer", "An answer needs an option or a text. Give one.");
    const incident = withId(pings, id);
    const keyed = incident ? undefined : findIncident(pings, id)?.message.id;
    if (keyed)
      return fail(
        "bad-answer",
        `${quote(id)} is a key, and an answer names one ping. The open one is ${keyed}.`,
      );
    if (!incident) return notOpen(id);
    return optionOf(incident, chosen, +now).map((option) => {
      const given = { ping: id, key: incident.message.key, option, text, by, at: formatTime(now) };
      const answered = { ...incident, answer: given };
      return {
        pings: showEnding(withIncident(pings, answered), answered, endingOf(answered, +now), +now),
        answer: given,
      };
    });
  });
}

/** The option as the ask spells it, if the ask can still be answered. */
function optionOf(
  { message, answer: earlier }: Incident,
  chosen: string | undefined,
  now: number,
): Result<string | undefined, WatchError> {
  const { id, type, options = [], expiresAt } = message;
  if (type !== "ask")
    return fail("not-an-ask", `The ping ${id} is a report, and takes no answer. Acknowledge it instead.`);
  if (earlier)
    return fail("already-answered", `The ping ${id} was answered by ${earlier.by} at ${earlier.at}.`);
  if (expiresAt && now >= Date.parse(expiresAt))
    return fail("expired", `The ping ${id} expired at ${expiresAt}.`);
  if (chosen === undefined || options.length === 0 || options.includes(chosen)) return ok(chosen);
  const option = options.find((known) => known.toLowerCase() === chosen.trim().toLowerCase());
  return option
    ? ok(option)
    : fail("unknown-option", `${quote(chosen)} is not an option. Use one of: ${options.join(", ")}.`);
}

/** Stops the reminders of an open ping, named by its id or its key. It stays open, and an ask can still be answered. */
export function acknowledge(pings: Pings, ping: string, by: string, now: Instant): Result<Pings, WatchError> {
  const incident = withId(pings, ping) ?? findIncident(pings, ping);
  if (!incident) return notOpen(ping);
  return validate(words, by, "bad-answer", "The name of who acknowledges").map(() =>
    incident.acknowledged
      ? pings
      : withIncident(pings, { ...incident, acknowledged: { by, at: formatTime(now) } }),
  );
}
