import type { Duration, WatchError } from "@watch/core";
import { durationSchema, fail, HOUR, positiveDurationSchema, quote, validate } from "@watch/core/internal";
import { ok, type Result } from "neverthrow";
import * as z from "zod/mini";
import { FIVE } from "./five.ts";

/** `"usd_today > 5"`, or the same as `when` with options. */
export type ThresholdDraft =
  | string
  | {
      when: string;
      /** How long the condition must hold before it is red. */
      holdFor?: Duration | undefined;
      /** How long it stays red after the condition has stopped holding. */
      keepFor?: Duration | undefined;
      /** Once red, the metric must pass this level to clear. */
      clear?: number | undefined;
      /** Red when the condition held in `[n, m]`: n of the last m readings. */
      inLast?: readonly [number, number] | undefined;
      /** How long the metric may be unknown before that gets a notice. Default: `"24h"`. */
      unknownAfter?: Duration | undefined;
    };

const OPERATORS = ["<=", ">=", "==", "!=", "<", ">"] as const;
export type Operator = (typeof OPERATORS)[number];

const count = z.int().check(z.gte(1), z.lte(1000));
const draftSchema = z.strictObject({
  when: z.string(),
  holdFor: z._default(durationSchema, 0),
  keepFor: z._default(durationSchema, 0),
  clear: z.optional(z.number()),
  inLast: z._default(
    z.tuple([count, count]).check(z.refine(([n, m]) => n <= m, "n of the last m needs n to be at most m")),
    [1, 1],
  ),
  unknownAfter: z._default(positiveDurationSchema, 24 * HOUR),
});

/** A checked threshold, with durations in milliseconds. */
export type Threshold = z.infer<typeof draftSchema> & { metric: string; operator: Operator; level: number };

const CONDITION = /^([a-z_][\w.]{0,63}) ?(<=|>=|==?|!=|<|>) ?\$?(-?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?)$/i;

export function parseThreshold(draft: ThresholdDraft): Result<Threshold, WatchError> {
  return validate(
    draftSchema,
    typeof draft === "string" ? { when: draft } : draft,
    "bad-threshold",
    "The threshold",
  ).andThen((parsed) => {
    const spelling = parsed.when
      .trim()
      .replace(/\s+/g, " ")
      .replace("≥", ">=")
      .replace("≤", "<=")
      .replace("≠", "!=");
    const [, metric, sign, number] = CONDITION.exec(spelling) ?? [];
    const level = Number(number);
    const operator = OPERATORS.find((known) => known === (sign === "=" ? "==" : sign));
    if (!metric || !operator || !Number.isFinite(level))
      return fail(
        "bad-threshold",
        `${quote(parsed.when)} is not a threshold. Write a metric, a comparison and a number, such as usd_today > 5.`,
      );

    const { clear } = parsed;
    const onGreenSide =
      clear === undefined ||
      (operator.startsWith(">") && clear <= level) ||
      (operator.startsWith("<") && clear >= level);
    if (!onGreenSide)
      return fail(
        "bad-threshold",
        `The clear level of ${quote(parsed.when)} must lie on the green side of a < or a >. Move it, or remove it.`,
      );
    return ok({ ...parsed, when: `${metric} ${operator} ${number}`, metric, operator, level });
  });
}

/** The seven that each world declares. The host supplies the metrics `ground_connections` and `key_checks_failed`. */
export function builtInThresholds({
  ceiling,
  reserve,
}: {
  ceiling: number;
  reserve: number;
}): Record<string, string> {
  return {
    ...Object.fromEntries(FIVE.map((name) => [name, `${name} < 1.0`])),
    ground_connections: `ground_connections >= ${ceiling - reserve}`,
    key_checks_failed: "key_checks_failed > 0",
  };
}
