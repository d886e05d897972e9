import type { Json, Measured, WatchError } from "@watch/core";
import { orThrow } from "@watch/core";
import { stableJson } from "@watch/core/internal";
import type { Result } from "neverthrow";
import * as z from "zod/mini";
import { compileCel } from "./cel.ts";

/**
 * A `select` for any probe. Throws at once if the expression is wrong; one that fails later fails that poll.
 *
 * @example http(url, { select: celSelect("json.state") })
 */
export function celSelect(source: string): (raw: unknown, facts?: unknown) => Json {
  const expression = orThrow(compileCel(source));
  const code = z.optional(z.number());
  const factsSchema = z.object({ text: z.optional(z.string()), exit: code, status: code });
  return (raw, facts) => {
    const { text, exit, status } = z.safeParse(factsSchema, facts).data ?? {};
    const content =
      typeof raw === "string" ? { text: text ?? raw } : { text: text ?? orThrow(stableJson(raw)), json: raw };
    return orThrow(expression.evaluate({ ...content, exit, status }));
  };
}

/**
 * A predicate over a reading's state, and the reading before it. It throws if the expression fails, and
 * leaves it to its caller to check that the answer is yes or no.
 */
export function celPredicate(
  source: string,
): Result<(reading: Measured, previous: Measured | undefined) => unknown, WatchError> {
  return compileCel(source).map(
    (expression) => (reading: Measured, previous: Measured | undefined) =>
      orThrow(expression.evaluate({ ...reading, previous })),
  );
}
