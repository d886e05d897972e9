import type { WatchError } from "@watch/core";
import { fail, functionSchema, messageOf } from "@watch/core/internal";
import { ok, type Result } from "neverthrow";
import * as z from "zod/mini";
import type { Message } from "./message.ts";

/** A consumer's own rules. They hold functions, so they are given to each call and never stored. */
export interface PingRules {
  /** Refuses a figure that no evidence carries, in every ping. A draft cannot turn it off. */
  strict?: boolean | undefined;
  /** Named checks on each message. One that gives a reason, or throws, refuses it. */
  guards?: Readonly<Record<string, (message: Message) => string | undefined>> | undefined;
  /**
   * What a message says, in place of its heading, body, stakes, recommendation and `otherwise`. Corrections still
   * come first, and the way to answer and the evidence last. `undefined` keeps the template.
   */
  wording?: ((message: Message) => string | undefined) | undefined;
}

export const pingRulesShape = {
  strict: z.optional(z.boolean()),
  guards: z.optional(z.record(z.string(), functionSchema<(message: Message) => string | undefined>())),
  wording: z.optional(functionSchema<(message: Message) => string | undefined>()),
};

/** Gives a rule a copy, so that it cannot change the state. Anything but a text or nothing throws. */
function ask(rule: (message: Message) => unknown, message: Message): string | undefined {
  const said = rule(structuredClone(message));
  if (typeof said === "string") return said || undefined;
  if (!said) return undefined;
  // An async rule is reported below, and its rejection must not end the process as well.
  if (said instanceof Promise) said.catch(() => undefined);
  throw new Error("It must give a text or undefined, and cannot be async.");
}

function objection(message: Message, { guards = {} }: PingRules) {
  for (const [guard, rule] of Object.entries(guards)) {
    try {
      const reason = ask(rule, message);
      if (reason) return { guard, reason: `The guard ${guard} refuses it: ${reason}` };
    } catch (thrown) {
      return { guard, reason: `The guard ${guard} failed, and so refuses it: ${messageOf(thrown)}` };
    }
  }
  return undefined;
}

export function checkGuards(message: Message, rules: PingRules): Result<void, WatchError> {
  const refused = objection(message, rules);
  return refused ? fail("guard", refused.reason) : ok(undefined);
}

/**
 * A message as a sink should get it: in the consumer's wording, and without what a guard refuses. By now nobody
 * could reword it, so it is never dropped. It goes without its evidence or else without its text, and says so.
 */
export function prepareMessage(message: Message, rules: PingRules): { message: Message; warnings: string[] } {
  const { items, ...single } = message;
  const warnings: string[] = [];
  const prepare = (one: Message) => withheld(worded(one, rules, warnings), rules, warnings);
  return { message: { ...prepare(single), ...(items && { items: items.map(prepare) }) }, warnings };
}

function worded(message: Message, rules: PingRules, warnings: string[]): Message {
  try {
    const wording = rules.wording && ask(rules.wording, message);
    return wording?.trim() ? { ...message, wording } : message;
  } catch (thrown) {
    warnings.push(`The wording failed, so the template was used: ${messageOf(thrown)}`);
    return message;
  }
}

function withheld(message: Message, rules: PingRules, warnings: string[]): Message {
  const refused = objection(message, rules);
  if (!refused) return message;
  // The reason may quote what was refused, so only the guard's name is sent.
  const { id, watch, type, severity, at, about, options, expiresAt, ended } = message;
  const evidence = [{ subject: "evidence", value: "withheld", source: `the guard ${refused.guard}`, at }];
  const textPasses = !objection({ ...message, evidence }, rules);
  warnings.push(`It was sent without its ${textPasses ? "evidence" : "text"}. ${refused.reason}`);
  if (textPasses) return { ...message, evidence };
  return {
    ...{ id, watch, type, severity, at, about, options, expiresAt, evidence },
    key: about ?? id,
    corrections: message.corrections.length > 0 ? ["There is one, and it is withheld."] : [],
    body: `The guard ${refused.guard} withheld this text. Read it where the watch runs, before you act on it.`,
    ended: ended && "It takes no answer now.",
  };
}
