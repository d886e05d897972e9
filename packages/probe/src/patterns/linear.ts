import type { WatchError } from "@watch/core";
import { fail, messageOf, oneLine, own, quote } from "@watch/core/internal";
import { ok, type Result } from "neverthrow";
import { RE2JS } from "re2js";
import type { LinearPattern, Mask } from "../masks.ts";
import { masks } from "../masks.ts";

const MAX_LENGTH = 4096;

/**
 * Compiles a regular expression in RE2's syntax, which has no lookaround and no backreferences.
 * Flags go in front: `(?i)`, `(?m)`, `(?s)`.
 *
 * @example linearPattern("took \\d+ms").map((mask) => command("make", { mask }))
 */
export function linearPattern(source: string): Result<LinearPattern, WatchError> {
  const refuse = (why: string) => fail("bad-pattern", `The pattern ${quote(source)} ${why}`);
  if (source.length > MAX_LENGTH) return refuse("is over the limit of 4,096 characters. Shorten it.");
  try {
    const pattern = RE2JS.compile(source);
    return ok({
      source,
      test: (text) => pattern.test(text),
      replaceAll: (text, replacement) =>
        pattern.matcher(text).replaceAll((found: string) => found && replacement),
    });
  } catch (thrown) {
    return refuse(explain(source, messageOf(thrown)));
  }
}

/** Reads a mask from a flag or from JSON: the name of a ready-made mask, or else a linear pattern. */
export function maskFromText(text: string): Result<Mask, WatchError> {
  if (text === "") return fail("bad-pattern", `The mask is empty. Give a pattern, or one of: ${names()}.`);
  const named = own<Mask>(masks, text);
  return named ? ok(named) : linearPattern(text);
}

const names = () => Object.keys(masks).join(", ");

function explain(source: string, complaint: string): string {
  const syntax: readonly string[] = source.match(/\\.|\(\?<?[=!]/gs) ?? [];
  if (syntax.some((part) => part.startsWith("("))) {
    return "uses lookaround, which the linear-time engine (RE2) lacks. Match the text around it as well.";
  }
  if (syntax.some((part) => /\\[1-9k]/.test(part))) {
    return "uses a backreference, which the linear-time engine (RE2) lacks. Write the repeated part out.";
  }
  const fault = oneLine(complaint.replace("error parsing regexp: ", ""), 200);
  return `does not parse: ${fault}. Put a backslash before a character that is meant literally.`;
}
