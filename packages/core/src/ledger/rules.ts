import type { StandardSchemaV1 } from "@standard-schema/spec";
import * as z from "zod/mini";
import { orThrow } from "../error.ts";
import { functionSchema, standardSchema, validate } from "../validate.ts";
import { BUILT_IN_CLASSES, type Fields, type LineClass } from "./classes.ts";
import { compose } from "./compose-rules.ts";
import { findTell } from "./tells.ts";

/** What a guard, a fork or a destination is shown of a line. */
export interface Candidate {
  key: string;
  text: string;
  class?: string | undefined;
  fields: Fields;
}

export interface ClassDefinition<Schema = unknown> {
  /** `"standing"`, `"situational"`, or one of the kinds that replace them. */
  kind: string;
  /** For what no probe reproduces, and whose loss would license the act that it exists to stop. */
  exempt?: boolean;
  /** Whether an exempt class rides in the wake prompt. Default: it does. */
  inWakePrompt?: boolean;
  /** Any Standard Schema for an object, such as `z.object({ matter: z.string() })`. */
  fields?: Schema & (StandardSchemaV1 | undefined);
  /** The default way to re-derive a situational line. */
  rederive?: string;
  /** Rejects a line that only poses as a member. */
  recognise?(line: { key: string; text: string; fields: OutputOf<Schema> }): boolean;
  /** The actions or subjects that a standing line refuses, on top of its own `forbids`. */
  forbids?(line: { key: string; text: string; fields: OutputOf<Schema> }): readonly string[];
}

export interface RulesDefinition<Schemas, Extended extends readonly RuleSet<unknown>[]> {
  /** Rule sets to compose with. */
  extends?: Extended;
  classes?: { [Name in keyof Schemas]: ClassDefinition<Schemas[Name]> };
  /** Each gives the reason to refuse a line, or `undefined` to let it by. A line that one refuses goes nowhere. */
  guards?: Record<string, (line: Candidate) => string | undefined>;
  /** Homes for refused lines, by their `about`. `plan` and `instrument` default to a Markdown file each. */
  destinations?: Record<string, (line: Candidate) => unknown>;
  /** Replaces the detector of narrative. It gives the words that it found, or `undefined`. */
  tells?: (text: string) => string | undefined;
  /** Replaces Standing and Situational. It needs a `fork`. */
  kinds?: Record<string, { rederived: boolean }>;
  /** Names the kind of an admitted line whose kind is in doubt. */
  fork?: (line: Candidate) => string;
}

type OutputOf<Schema> = Schema extends StandardSchemaV1 ? StandardSchemaV1.InferOutput<Schema> : Fields;

/** Each class's name, with the type of its fields. */
export interface BuiltInClasses {
  prohibition: Fields;
  trap: Fields;
  mechanism: Fields;
  directive: Fields;
  board: Fields;
  intervention: Fields;
  ping: Fields;
  "quiet-streak": Fields;
  pass: { did: string; meant: string; lesson?: "system" | "agent" };
}

/** What `defineRules` gives. `Classes` maps each class's name to the type of its fields. */
export interface RuleSet<Classes = BuiltInClasses> {
  /** Every class, the built-in ones first. */
  readonly classes: readonly LineClass[];
  /** @internal */ readonly guards: Readonly<Record<string, (line: Candidate) => string | undefined>>;
  /** @internal */ readonly destinations: Readonly<Record<string, (line: Candidate) => unknown>>;
  /** @internal */ readonly tells: (text: string) => string | undefined;
  /** @internal */ readonly replaced?:
    | { kinds: Record<string, { rederived: boolean }>; fork: (line: Candidate) => string }
    | undefined;
  /** @internal The definitions that it was made from, so that one reached by two ways counts once. */
  readonly parts: readonly Part[];
  /** Only a type. */
  readonly "~classes"?: Classes;
}

type ClassesOf<Sets> = Sets extends readonly [RuleSet<infer First>, ...infer Rest]
  ? First & ClassesOf<Rest>
  : BuiltInClasses;
type Flat<Joined> = { [Name in keyof Joined]: Joined[Name] } & {};

export const builtInRules: RuleSet = {
  classes: BUILT_IN_CLASSES,
  guards: {},
  destinations: {},
  tells: findTell,
  parts: [],
};

const name = z
  .string()
  .check(
    z.regex(
      /^[a-z][a-z0-9]*(-[a-z0-9]+)*$/,
      'a name is lower-case words joined by dashes, such as "legal-hold"',
    ),
  );

const partSchema = z.strictObject({
  classes: z._default(
    z.record(
      name,
      z.strictObject({
        kind: z.string(),
        exempt: z._default(z.boolean(), false),
        inWakePrompt: z.optional(z.boolean()),
        fields: z.optional(standardSchema),
        rederive: z.optional(z.string()),
        recognise: z.optional(functionSchema<NonNullable<LineClass["recognise"]>>()),
        forbids: z.optional(functionSchema<NonNullable<LineClass["forbids"]>>()),
      }),
    ),
    {},
  ),
  guards: z._default(z.record(z.string(), functionSchema<RuleSet["guards"][string]>()), {}),
  destinations: z._default(z.record(name, functionSchema<RuleSet["destinations"][string]>()), {}),
  tells: z.optional(functionSchema<RuleSet["tells"]>()),
  kinds: z.optional(z.record(name, z.strictObject({ rederived: z.boolean() }))),
  fork: z.optional(functionSchema<(line: Candidate) => string>()),
});
export type Part = z.infer<typeof partSchema>;

const ruleSetShape = z.object({ classes: z.array(z.unknown()), parts: z.array(z.unknown()) });
export const ruleSetSchema = z.custom<RuleSet<unknown>>(
  (rules) => ruleSetShape.safeParse(rules).success,
  "expected a rule set from defineRules",
);
const definitionSchema = z.extend(partSchema, { extends: z._default(z.array(ruleSetSchema), []) });

/**
 * Adds classes to the ledger. Their names and fields flow into the types of `record` and `pass.lines`.
 * A wrong definition throws.
 *
 * @example
 * const rules = defineRules({
 *   classes: { "legal-hold": { kind: "standing", exempt: true, fields: z.object({ matter: z.string() }) } },
 * });
 */
export function defineRules<
  Schemas = Record<never, never>,
  const Extended extends readonly RuleSet<unknown>[] = [],
>(
  definition: RulesDefinition<Schemas, Extended>,
): RuleSet<Flat<ClassesOf<Extended> & { [Name in keyof Schemas]: OutputOf<Schemas[Name]> }>> {
  const { extends: extended, ...own } = orThrow(
    validate(definitionSchema, definition, "bad-rules", "The rule set"),
  );
  return compose([...new Set(extended.flatMap(({ parts }) => parts)), own]);
}
