import { type BuiltInClasses, type DraftBasics, orThrow, parseDuration, WatchError } from "@watch/core";
import {
  builtInRules,
  durationSchema,
  functionSchema,
  HOUR,
  MINUTE,
  PACE,
  positiveDurationSchema,
  QUIET_STREAK_TO_RETIRE,
  quote,
  ruleSetSchema,
  standardSchema,
  validate,
} from "@watch/core/internal";
import { usdSchema } from "@watch/measure/internal";
import { createPings, type Sink } from "@watch/ping";
import { pingRulesShape } from "@watch/ping/internal";
import {
  type Bounds,
  createGate,
  fromFunction,
  type Matters,
  type PollContext,
  type Probe,
} from "@watch/probe";
import { everySchema } from "@watch/probe/internal";
import * as z from "zod/mini";
import { actionSchema, checkActions } from "./action.ts";
import type { Check, Checks } from "./board.ts";
import { compose } from "./compose.ts";
import { checkDeclared } from "./declared-lines.ts";
import { readMemo } from "./memo.ts";
import { checkName } from "./names.ts";
import type { Runbook, WatchDefinition } from "./runbook.ts";
import type { Inherited, Skill } from "./skill.ts";

const label = z
  .string()
  .check(
    z.regex(
      /^(?!__)[\p{L}\p{N}_][\p{L}\p{N}._-]{0,63}$/u,
      "a name is 1 to 64 letters, digits, dots, dashes or underscores",
    ),
  );

const probeShape = z.object({ source: z.string(), timeout: z.number(), read: functionSchema() });
const checkSchema = z.custom<Check>(
  (check) => typeof check === "function" || probeShape.safeParse(check).success,
  'expected a probe, such as command("…") or http("…"), or a function',
);
const sinkShape = z.object({ name: z.string(), send: functionSchema() });
const sinkSchema = z.custom<Sink>(
  (sink) => sinkShape.safeParse(sink).success,
  "expected a sink: { name, send }",
);
const distinctNames = (sinks: readonly Sink[]) =>
  new Set(sinks.map(({ name }) => name)).size === sinks.length;
const durationText = z
  .string()
  .check(z.refine((text) => parseDuration(text).isOk(), 'expected a duration, such as "90s"'));
const isPace = (ms: number) => ms >= PACE.shortest && ms <= PACE.longest;

export const definitionSchema = z.strictObject({
  name: z.string(),
  description: z.optional(z.string()),
  extends: z.optional(z.array(z.unknown())),
  procedure: z.optional(z.string()),
  every: z._default(everySchema, { kind: "interval", ms: 2 * MINUTE }),
  startAfter: z._default(durationSchema, 0),
  schedules: z._default(
    z.record(label, everySchema.check(z.refine(({ kind }) => kind === "cron", "must be a cron expression"))),
    {},
  ),
  checks: z._default(z.record(label, checkSchema), {}),
  meanings: z._default(z.record(label, z.string()), {}),
  matters: z._default(z.record(label, functionSchema<Matters>()), {}),
  bounds: z.optional(z.custom<Bounds>()),
  stopWhen: z.optional(checkSchema),
  rules: z._default(ruleSetSchema, () => builtInRules),
  conditions: z._default(z.record(label, checkSchema), {}),
  standing: z._default(z.array(z.custom<DraftBasics>()), []),
  actions: z._default(z.record(label, actionSchema), {}),
  dispatches: z.optional(
    z.strictObject({
      list: functionSchema<(context: PollContext) => unknown>(),
      window: positiveDurationSchema,
      replyWindow: positiveDurationSchema,
    }),
  ),
  sinks: z._default(
    z.array(sinkSchema).check(z.refine(distinctNames, "two have the same name. Give each its own")),
    [],
  ),
  notify: z._default(z.boolean(), false),
  /** `createPings` judges the rest, which is the policy. */
  pings: z.optional(z.looseObject(pingRulesShape)),
  heartbeat: z._default(positiveDurationSchema, HOUR),
  afterHeartbeat: z.optional(checkSchema),
  pace: z._default(positiveDurationSchema.check(z.refine(isPace, 'must be from "15m" to "60m"')), PACE.usual),
  retireAfter: z._default(
    z.union([z.int().check(z.gte(1)), z.literal("never")], 'must be a count of passes, or "never"'),
    QUIET_STREAK_TO_RETIRE,
  ),
  timeout: z._default(positiveDurationSchema, 10 * MINUTE),
  selfMeasured: z._default(z.boolean(), true),
  maxSpend: z.optional(usdSchema.check(z.refine((usd) => Number(usd) > 0, "must be more than 0"))),
  latency: z.optional(z.record(z.string(), z.partialRecord(z.enum(["chat", "work", "event"]), durationText))),
  memo: z.optional(standardSchema),
  deps: z.optional(functionSchema<() => unknown>()),
  tickCmd: z.optional(z.string().check(z.regex(/\S/, "must not be blank"))),
  act: z.optional(functionSchema<NonNullable<Runbook["act"]>>()),
});

/**
 * Checks a runbook. A wrong one throws here, when its module loads.
 *
 * @example
 * export default defineWatch({
 *   name: "deploy",
 *   checks: { deploy: http("https://ci.example.com/deploy") },
 *   act(pass) { pass.notify({ key: "moved", report: "The deploy moved.", evidence: [pass.board.deploy] }); },
 * });
 */
export function defineWatch<
  Given extends Checks = Record<never, never>,
  Classes = BuiltInClasses,
  Condition extends string = never,
  Memo = undefined,
  Deps = unknown,
  Name extends string = never,
  const Subjects = unknown,
  Schemas = unknown,
  const Skills extends readonly Skill[] = readonly Skill[],
>(
  definition: WatchDefinition<Given, Classes, Condition, Memo, Deps, Name, Subjects, Schemas, Skills>,
): Runbook<Given & Inherited<Skills>["checks"], Condition | Inherited<Skills>["condition"], Deps> {
  const parse = (given: unknown) => orThrow(validate(definitionSchema, given, "bad-runbook", "The runbook"));
  const own = parse(definition);
  const { definition: joined, ...sources } = own.extends?.length
    ? compose({ ...definition }, own.extends, "the runbook")
    : {
        definition: undefined,
        skills: [],
        origins: {},
        procedures: own.procedure ? [{ text: own.procedure }] : [],
      };
  const { extends: _, procedure, ...parsed } = joined ? parse(joined) : own;
  const { name, checks, conditions, bounds, stopWhen, afterHeartbeat, dispatches, ...rest } = parsed;
  const { strict, guards, wording, ...policy } = rest.pings ?? {};
  // An object that opens with a spread and then gains fields gets a hidden class of its own, which is large and slow to read.
  const runbook = {
    name: orThrow(checkName(name)),
    ...rest,
    ...sources,
    definedAt: loadTime(),
    checks: toProbes(checks, "check"),
    conditions: toProbes(conditions, "condition"),
    pings: createPings({ ...policy, watch: name, sinks: rest.sinks }),
    pingRules: { strict, guards, wording },
    bounds: createGate(bounds).bounds,
    stopWhen: stopWhen && toProbe(stopWhen, "stopWhen"),
    afterHeartbeat: afterHeartbeat && toProbe(afterHeartbeat, "afterHeartbeat"),
    dispatches: dispatches && { ...dispatches, list: toProbe(dispatches.list, "dispatches") },
  };
  checkMatters(runbook);
  if (runbook.maxSpend !== undefined && !runbook.selfMeasured)
    throw new WatchError(
      "bad-runbook",
      "maxSpend counts the watch's own spend. Remove `selfMeasured: false`.",
    );
  const unbound = Object.keys(runbook.bounds.checks ?? {}).find((check) => !Object.hasOwn(checks, check));
  if (unbound !== undefined)
    throw new WatchError(
      "bad-runbook",
      `The runbook: bounds.checks: ${quote(unbound)} is not a check. Use one of: ${Object.keys(checks).join(", ")}.`,
    );
  checkDeclared(runbook);
  checkActions(runbook);
  readMemo(runbook, undefined);
  return runbook;
}

/** The real time, finely enough to order two definitions in one process. */
export const loadTime = () => performance.timeOrigin + performance.now();

function toProbe(check: Check, what: string): Probe {
  if ("inbox" in check && !what.startsWith("check "))
    throw new WatchError("bad-runbook", `The runbook: ${what} is an inbox, which only a check can be.`);
  return typeof check === "function" ? fromFunction(check, { source: `the runbook's ${what}` }) : check;
}

function checkMatters({ matters, checks }: Pick<Runbook, "matters" | "checks">): void {
  for (const name of Object.keys(matters)) {
    const wrong = (fault: string) => new WatchError("bad-runbook", `The runbook: matters.${name}: ${fault}`);
    if (!Object.hasOwn(checks, name)) throw wrong("no check has that name. Correct it, or remove the rule.");
    if (checks[name]?.kind === "stream")
      throw wrong("every item of a stream is news. Filter the items in the check instead.");
  }
}

function toProbes(checks: Checks, what: string): Record<string, Probe> {
  return Object.fromEntries(
    Object.entries(checks).map(([name, check]) => [name, toProbe(check, `${what} ${name}`)]),
  );
}

/**
 * For `deps` that have no default, and must be given when the watch starts.
 *
 * @example deps: givenAtStart<{ github: Octokit }>()
 */
export function givenAtStart<Deps>(): () => Deps {
  return () => {
    throw new WatchError("no-deps", "This runbook needs deps. Give them to startWatch, tick or simulate.");
  };
}

const runbookShape = z.object({
  name: z.string(),
  bounds: z.object({}),
  checks: z.record(z.string(), probeShape),
});

/** Goes by shape, because a runbook may have been defined with another copy of this package. */
export function isRunbook(value: unknown): value is Runbook {
  return runbookShape.safeParse(value).success;
}
