import type { WatchError } from "@watch/core";
import { formatTime, parseTime, validate } from "@watch/core/internal";
import type { Result } from "neverthrow";
import * as z from "zod/mini";
import { usdSchema } from "./usd.ts";

const id = z.pipe(
  z.union([z.string().check(z.minLength(1), z.maxLength(500)), z.int()], "must be a name or a whole number"),
  z.transform(String),
);

/** What `formatTime` writes. Most times arrive so, and writing them again would be much of a row's cost. */
const FORMATTED = /^\d{4}-\d\d-\d\dT(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.(?!000)\d{3})?Z$/;

const time = z.pipe(
  z.union([z.string(), z.number(), z.date()], "must be a time, such as 2026-08-09T18:12:00Z"),
  z.transform((given, context) => {
    const at = parseTime(given instanceof Date ? formatTime(given) : String(given));
    if (at.isErr()) context.issues.push({ code: "custom", message: at.error.message, input: given });
    return typeof given === "string" && FORMATTED.test(given) ? given : formatTime(at.unwrapOr(0));
  }),
);

const milliseconds = z.pipe(
  z.union(
    [
      z.number().check(z.gte(0)),
      z.string().check(z.regex(/^\d{1,15}(\.\d+)?$/, "must be a number from 0 up")),
    ],
    "must be a number from 0 up",
  ),
  z.transform(Number),
);

/** Exports write an absent value as `null` or as nothing at all. */
const optional = <Output, Input>(schema: z.ZodMiniType<Output, Input>) =>
  z.optional(
    z.pipe(
      z.union([schema, z.literal([null, ""])], { error: ({ errors }) => errors[0]?.[0]?.message }),
      z.transform((value) => (value === null || value === "" ? undefined : value)),
    ),
  );

const word = <const Words extends readonly [string, ...string[]]>(
  words: Words,
  fold: (text: string) => string,
) =>
  z.pipe(
    z.string().check(z.overwrite((text) => fold(text.trim()))),
    z.enum(words, `must be one of ${words.join(", ")}`),
  );

export const GRADES = ["A", "B", "C", "D", "E", "F"] as const;
export type Grade = (typeof GRADES)[number];
export const EDGES = ["chat", "work", "event"] as const;
export type Edge = (typeof EDGES)[number];

const row = <Type extends string, Shape extends z.core.$ZodShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape, world: optional(id) });

const askSchema = row("ask", {
  id,
  agent: id,
  edge: word(EDGES, (edge) => edge.toLowerCase()),
  askedAt: time,
  /** When the reply was sent. An ask that has this counts as served. */
  repliedAt: optional(time),
  /** What the reply can be replayed from. */
  marker: optional(id),
  /** A reviewer's or a grader's replies are never graded. */
  role: optional(z.string()),
}).check(
  z.refine(
    ({ askedAt, repliedAt }) => repliedAt === undefined || Date.parse(repliedAt) >= Date.parse(askedAt),
    "the reply is before its ask. Correct askedAt or repliedAt",
  ),
);

const tokensSchema = z.object({ input: z.int().check(z.gte(0)), output: z.int().check(z.gte(0)) });

export const rowSchema = z.discriminatedUnion(
  "type",
  [
    askSchema,
    row("verdict", {
      ask: id,
      grade: word(GRADES, (grade) => grade.toUpperCase()),
      at: optional(time),
      /** `true`, or the trial's name. An export's 0 or "false" names no trial. */
      trial: optional(
        z.pipe(
          z.union([z.boolean(), id]),
          z.transform((trial) => (/^(0|false)$/i.test(String(trial)) ? false : trial)),
        ),
      ),
    }),
    row("thumb", { ask: id, up: z.boolean() }),
    row("spend", {
      ask: optional(id),
      agent: id,
      model: id,
      usd: usdSchema,
      at: time,
      hop: optional(id),
      tokens: z.optional(tokensSchema),
    }),
    row("hop", {
      ask: id,
      name: id,
      startedAt: time,
      ms: milliseconds,
      ok: z.boolean(),
      /** What the step said or did, for a grader to read. */
      detail: optional(z.string().check(z.maxLength(2000))),
      /** Tokens whose price is not known are kept here, as `unpriced`, since a spend row must have an amount. */
      model: optional(id),
      tokens: z.optional(tokensSchema),
      unpriced: z.optional(z.boolean()),
    }),
  ],
  "must be one of ask, verdict, thumb, spend, hop",
);

/** One piece of evidence, as it is stored: times in ISO 8601, and amounts as exact decimals. */
export type Row = z.output<typeof rowSchema>;
/** A row as a caller may write it: any `Instant` for a time, and a number for an amount. */
export type RowDraft = z.input<typeof rowSchema>;
export type RowOf<Type extends Row["type"]> = Extract<Row, { type: Type }>;

/** Checks one row. `where` names it in the error, such as by its line. */
export function parseRow(json: unknown, where = "The row"): Result<Row, WatchError> {
  return validate(rowSchema, withPlainType(json), "bad-evidence", where);
}

function withPlainType(json: unknown): unknown {
  if (typeof json !== "object" || json === null || !("type" in json) || typeof json.type !== "string")
    return json;
  const type = json.type.trim().toLowerCase();
  return type === json.type ? json : { ...json, type };
}
