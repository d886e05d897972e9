import type { StandardSchemaV1 } from "@standard-schema/spec";
import * as z from "zod/mini";
import { orThrow, WatchError } from "../error.ts";
import { own } from "../json.ts";
import { sameHeading } from "../markdown/headings.ts";
import { functionSchema, standardSchema, validate } from "../validate.ts";
import {
  BUILT_IN_CLASSES,
  type Fields,
  headingFor,
  type LineClass,
  OTHER,
  PASS_CLASS,
  UNCLASSED,
} from "./classes.ts";
import { findNarrative } from "./narrative.ts";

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
  /**
   * Always kept, and changed only on its source's word. Use it for a line that no probe could rediscover, and
   * that stops a harmful act.
   */
  exempt?: boolean;
  /** Whether an exempt class's lines are put in the wake prompt. Default: they are. */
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
  /** Where refused lines go, by their `about`. `plan` and `instrument` default to a Markdown file each. */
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
  /** Carries `Classes` for type inference. It is never set. */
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
  tells: findNarrative,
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

const USUAL_KINDS = { standing: { rederived: false }, situational: { rederived: true } };
const RESERVED = [
  OTHER,
  UNCLASSED,
  PASS_CLASS.name,
  PASS_CLASS.heading,
  "standing",
  "situational",
  "read protocol",
];

const wrong = (message: string) => new WatchError("bad-rules", `The rule set: ${message}`);

/** Joins definitions into one rule set, and throws for any that cannot stand together. */
function compose(parts: readonly Part[]): Omit<RuleSet, "~classes"> {
  const replaced = replacedKinds(parts);
  const builtIn = BUILT_IN_CLASSES.map((known) => ({
    ...known,
    kindName: kindNameFor(known.kind, replaced),
  }));
  const classes: LineClass[] = [...builtIn];
  for (const [name, definition] of parts.flatMap((part) => Object.entries(part.classes))) {
    const taken = [
      ...RESERVED,
      ...Object.keys(replaced?.kinds ?? {}),
      ...classes.flatMap((known) => [known.name, known.heading]),
    ];
    const clash = taken.find((other) => sameHeading(other, name));
    if (clash !== undefined) throw wrong(`the class "${name}" clashes with "${clash}". Rename it.`);
    classes.push(toClass(name, definition, replaced));
  }

  const detectors = parts.flatMap(({ tells }) => tells ?? []);
  return {
    classes,
    guards: joinNamed(
      "guard",
      parts.map(({ guards }) => guards),
    ),
    destinations: joinNamed(
      "destination",
      parts.map(({ destinations }) => destinations),
    ),
    tells:
      detectors.length === 0
        ? findNarrative
        : (text) => detectors.map((detect) => detect(text)).find(Boolean),
    replaced,
    parts,
  };
}

function replacedKinds(parts: readonly Part[]): RuleSet["replaced"] {
  const [first, second] = parts.filter(({ kinds, fork }) => kinds || fork);
  if (!first) return undefined;
  if (second)
    throw wrong("two of the composed rule sets replace the kinds. Keep one `kinds` and one `fork`.");
  const { kinds, fork } = first;
  if (!kinds || Object.keys(kinds).length === 0)
    throw wrong("a `fork` chooses between `kinds`. Add them, or remove it.");
  if (!fork)
    throw wrong("replaced kinds need a `fork`, to say where a line goes when its kind is in doubt. Add one.");
  return { kinds, fork };
}

/**
 * Where a rule set replaces the kinds, the first of its own that is re-derived (for situational) or not (for
 * standing).
 */
function kindNameFor(kind: LineClass["kind"], replaced: RuleSet["replaced"]): string | undefined {
  return Object.entries(replaced?.kinds ?? {}).find(
    ([, { rederived }]) => rederived === (kind === "situational"),
  )?.[0];
}

/** What a kind's name stands for, or `undefined` if it is not one. The usual two names always work. */
export function kindNamed(
  name: string,
  replaced: RuleSet["replaced"],
): { kind: "standing" | "situational"; kindName?: string } | undefined {
  const declared = own(replaced?.kinds ?? {}, name);
  const behaviour = declared ?? own(USUAL_KINDS, name);
  if (!behaviour) return undefined;
  const kind = behaviour.rederived ? "situational" : "standing";
  const kindName = declared ? name : kindNameFor(kind, replaced);
  return { kind, ...(kindName !== undefined && { kindName }) };
}

export function kindNames(replaced: RuleSet["replaced"]): string {
  return Object.keys(replaced?.kinds ?? USUAL_KINDS).join(", ");
}

function toClass(
  name: string,
  definition: Part["classes"][string],
  replaced: RuleSet["replaced"],
): LineClass {
  const { exempt, inWakePrompt = exempt, rederive, forbids } = definition;
  const kind = kindNamed(definition.kind, replaced);
  const fault = (message: string) => wrong(`the class "${name}" ${message}`);
  if (!kind) throw fault(`has the unknown kind "${definition.kind}". Use one of: ${kindNames(replaced)}.`);
  if (exempt && (kind.kind === "situational" || rederive !== undefined)) {
    throw fault("is exempt and re-derived. What a probe can reproduce needs no exemption, so choose one.");
  }
  if (inWakePrompt && !exempt)
    throw fault("cannot ride in the wake prompt, because it is not exempt. Remove `inWakePrompt`.");
  if (forbids && kind.kind === "situational")
    throw fault("is re-derived, so it cannot forbid anything. Make it standing.");
  return { ...definition, ...kind, name, heading: headingFor(name), inWakePrompt };
}

function joinNamed<Value>(what: string, records: readonly Record<string, Value>[]): Record<string, Value> {
  const joined = new Map<string, Value>();
  for (const [name, value] of records.flatMap((record) => Object.entries(record))) {
    if (joined.has(name))
      throw wrong(`two of the composed rule sets have a ${what} named "${name}". Rename one.`);
    joined.set(name, value);
  }
  return Object.fromEntries(joined);
}
