import type { StandardSchemaV1 } from "@standard-schema/spec";
import { type Door, type Duration, orThrow, WatchError } from "@watch/core";
import {
  checkPattern,
  exceedsBytes,
  functionSchema,
  plainName,
  positiveDurationSchema,
  quote,
  stableJson,
  standardSchema,
  validateStandard,
  wordsOf,
} from "@watch/core/internal";
import * as z from "zod/mini";
import {
  type Intervention,
  limitHasPeriod,
  limitsShape,
  type NotRun,
  type Request,
  refusal,
} from "./intervention.ts";

export interface ApprovalOptions<Check = string> {
  /** How long the operator has to answer, and how long a yes or a no then stands. Default: `"12h"`. */
  expiresIn?: Duration | undefined;
  /** The checks that must stand as they did when the operator was asked. Default: all but the streams. */
  on?: readonly Check[] | undefined;
  /** Whether a check that has `healthy` must keep its very state. By default it need only keep its verdict. */
  exact?: boolean | undefined;
}

/** What an action's `run` is given. */
export interface ActionContext<Subject = string | undefined, Input = unknown, Deps = unknown> {
  subject: Subject;
  input: Input;
  deps: Deps;
  /** Aborted when the pass times out or the watch stops. */
  signal: AbortSignal;
}

/** An intervention that the runbook declares. No caller can loosen what is said here. */
export interface ActionDefinition<
  Subject = string | undefined,
  Input = unknown,
  Deps = unknown,
  Check = string,
> extends Omit<Door, "action"> {
  /** What it does, for a model and for the operator who is asked to approve it. */
  description?: string | undefined;
  /** Does it. Give this or a `command`. */
  run?(context: ActionContext<Subject, Input, Deps>): unknown;
  /** A line of bash. It gets the subject as `$1` and `$WATCH_SUBJECT`, and the input as JSON in `$WATCH_INPUT`. */
  command?: string | undefined;
  /** What it can be done to. A call must name one of them, and where there are none, it names none. */
  subjects?: readonly string[] | undefined;
  /** The schema of the input that a call gives. Without one it takes none. */
  input?: StandardSchemaV1 | undefined;
  /** The most runs on one subject in any `per`. */
  limit?: number | undefined;
  per?: Duration | undefined;
  /** The checks that should show its effect. Default: all. */
  affects?: readonly Check[] | undefined;
  /** Each run needs the operator's yes. */
  approval?: boolean | ApprovalOptions<Check> | undefined;
  /** Patterns of the commands that amount to it, such as `kubectl rollout undo`. Whatever forbids it forbids them. */
  commands?: readonly string[] | undefined;
}

/** A call of a declared action. */
export interface ActionCall extends Omit<Intervention, "command"> {
  input?: unknown;
}

type At<Map, Name> = Name extends keyof Map ? Map[Name] : unknown;
type SubjectIn<List> = List extends readonly (infer Subject extends string)[] ? Subject : undefined;
type OutputOf<Schema> = Schema extends StandardSchemaV1 ? StandardSchemaV1.InferOutput<Schema> : undefined;

/** The names, the lists of subjects and the schemas are three type parameters, because each is inferred by itself. */
export type ActionDefinitions<Name extends string, Subjects, Schemas, Deps, Check> = {
  readonly [One in Name]: ActionDefinition<
    SubjectIn<At<NoInfer<Subjects>, One>>,
    OutputOf<At<NoInfer<Schemas>, One>>,
    Deps,
    Check
  >;
} & { readonly [One in keyof Subjects]: { subjects?: Subjects[One]; description?: unknown } } & {
  readonly [One in keyof Schemas]: { input?: Schemas[One]; description?: unknown };
};

/** An intersection as one object, which a compiler's error shows more briefly. */
type Flat<Joined> = { [Key in keyof Joined]: Joined[Key] } & {};

/** Every call that the declared actions take. */
export type CallsOf<Name extends string, Subjects, Schemas> = {
  [One in Name]: Flat<
    { action: One; again?: boolean } & (At<Subjects, One> extends readonly (infer Subject)[]
      ? { subject: Subject }
      : unknown) &
      (At<Schemas, One> extends StandardSchemaV1<infer Input, unknown>
        ? undefined extends Input
          ? { input?: Input }
          : { input: Input }
        : unknown)
  >;
}[Name];

const words = z.string().check(z.regex(/\S/, "must not be blank"));
const pattern = z.string().check(
  z.superRefine((text, context) => {
    const checked = checkPattern(text);
    if (checked.isErr()) context.addIssue({ code: "custom", message: checked.error.message });
  }),
);

const approvalSchema = z.strictObject({
  expiresIn: z.optional(positiveDurationSchema),
  exact: z.optional(z.boolean()),
  on: z.optional(z.array(z.string())),
});

export const actionSchema = z
  .strictObject({
    ...limitsShape,
    description: z.optional(words),
    run: z.optional(functionSchema<(context: ActionContext) => unknown>()),
    command: z.optional(words),
    subjects: z.optional(
      z.array(words.check(z.maxLength(200))).check(z.minLength(1, "must list a subject, or be left out")),
    ),
    input: z.optional(standardSchema),
    approval: z.optional(
      z.pipe(
        z.transform((given) => (given === true ? {} : given || undefined)),
        z.optional(approvalSchema),
      ),
    ),
    commands: z.optional(z.array(pattern)),
  })
  .check(
    limitHasPeriod,
    z.refine(
      ({ run, command }) => (run === undefined) !== (command === undefined),
      "an action has either `run` or a `command`. Give exactly one",
    ),
  );
export type Action = z.infer<typeof actionSchema>;

/** Throws for actions that could be taken for each other, or that name a check which is not there. */
export function checkActions({ actions, checks }: { actions: Record<string, Action>; checks: object }): void {
  const names = Object.keys(actions);
  for (const [name, { affects = [], approval, subjects = [] }] of Object.entries(actions)) {
    const wrong = (message: string) =>
      new WatchError("bad-runbook", `The runbook: actions.${name}: ${message}`);
    const twin = names.find((other) => other !== name && plainName(other) === plainName(name));
    if (twin) throw wrong(`${quote(twin)} is another spelling of the same name. Keep one.`);
    if (new Set(subjects.map((subject) => subject.toLowerCase())).size < subjects.length)
      throw wrong("two subjects differ only in case, or not at all. Keep one.");
    const unknown = [...affects, ...(approval?.on ?? [])].find((check) => !Object.hasOwn(checks, check));
    if (unknown !== undefined)
      throw wrong(`${quote(unknown)} is not a check. Use one of: ${Object.keys(checks).join(", ")}.`);
  }
}

/** An intervention with all that its runbook declares about it. */
export interface Planned extends Omit<Request, "input"> {
  declared?: Action;
  /** What the action's schema made of the input, and the same as JSON. */
  input?: { value: unknown; json: string };
}

const MAX_INPUT = 16 * 1024;
/** Among declared actions these are one-way doors too. */
const DESTRUCTIVE = /^(remov(e|al|ing)|drop(ping)?|destroy(ing)?|terminat(e|ing|ion)|purg(e|ing))$/;

/** Joins a call to its declaration. A name or a subject that is not declared is refused, and input that does not fit throws. */
export function planCall(
  actions: Readonly<Record<string, Action>>,
  { input, ...request }: Request,
  bringsWork: boolean,
): Planned | NotRun {
  const names = Object.keys(actions);
  if (names.length === 0 && bringsWork) return request;
  const unknown = (reason: string) => refusal("unknown-action", reason);
  const [action, declared] =
    Object.entries(actions).find(([name]) => plainName(name) === plainName(request.action)) ?? [];
  if (action === undefined || !declared) {
    const fix =
      names.length > 0
        ? `Use one of: ${names.join(", ")}.`
        : "The runbook declares none, so declare it or say what to run.";
    return unknown(`${quote(request.action)} is not a declared action. ${fix}`);
  }
  if (bringsWork)
    return unknown(`${action} is declared, and runs only what the runbook says. Call it by its name alone.`);

  const { subjects } = declared;
  const subject = subjects?.find((one) => one.toLowerCase() === request.subject?.toLowerCase());
  if (!subjects && request.subject !== undefined) return unknown(`${action} takes no subject. Leave it out.`);
  if (subjects && subject === undefined) {
    const fault =
      request.subject === undefined ? "needs a subject" : `cannot be done to ${quote(request.subject)}`;
    return unknown(`${action} ${fault}. Use one of: ${subjects.join(", ")}.`);
  }

  return {
    ...withDeclaration({ ...request, action, subject }, declared),
    input: readInput(action, declared.input, input),
  };
}

export function withDeclaration(request: Omit<Request, "input">, declared: Action): Planned {
  // The caller may answer the one-way door only where the runbook has not.
  const { afterwards, final } = declared.afterwards === undefined && !declared.final ? request : declared;
  return {
    ...request,
    ...{ declared, afterwards, final },
    command: declared.command,
    affects: declared.affects ?? request.affects,
    oneWay:
      declared.oneWay || request.oneWay || wordsOf(request.action).some((word) => DESTRUCTIVE.test(word)),
    removes: [declared.removes ?? [], request.removes ?? []].flat(),
  };
}

/** The input is copied through JSON, so that what was approved cannot be changed before it runs. */
function readInput(action: string, schema: StandardSchemaV1 | undefined, given: unknown): Planned["input"] {
  const wrong = (message: string) => new WatchError("bad-intervention", message);
  if (!schema && given === undefined) return undefined;
  if (!schema) throw wrong(`${action} takes no input. Leave it out.`);
  const text = orThrow(
    stableJson(given ?? null).mapErr(({ message }) => wrong(`The input of ${action}: ${message}`)),
  );
  if (exceedsBytes(text, MAX_INPUT))
    throw wrong(`The input of ${action} is over the limit of 16 KiB. Shorten it.`);
  const copy = given === undefined ? undefined : JSON.parse(text);
  const value = orThrow(validateStandard(schema, copy, "bad-intervention", `The input of ${action}`));
  return { value, json: stableJson(value).unwrapOr(text) };
}
