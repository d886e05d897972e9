import type { Duration, RuleSet } from "@watch/core";
import {
  builtInRules,
  functionSchema,
  HOUR,
  MINUTE,
  orThrow,
  positiveDurationSchema,
  ruleSetSchema,
  validate,
} from "@watch/core/internal";
import type { Sink } from "@watch/ping";
import { type Bounds, createGate, fromFunction, type Gate, type Probe } from "@watch/probe";
import * as z from "zod/mini";
import type { Check, Checks } from "./board.ts";
import type { Pass } from "./pass/pass.ts";
import { checkName } from "./store/names.ts";

export interface WatchDefinition<Given extends Checks> {
  /** 1 to 64 characters of `a-z 0-9 . _ -`. */
  name: string;
  /** The time between polls. Default: `"2m"`. */
  every?: Duration;
  /** The longest time between passes. Default: `"1h"`. */
  heartbeat?: Duration;
  /** What to poll, in order. */
  checks?: Given;
  bounds?: Bounds;
  /** Ends the watch when it holds: a command that exits 0, or a function that gives `true`. */
  stopWhen?: Check;
  rules?: RuleSet<unknown>;
  sinks?: readonly Sink[];
  /** How long a handler may take. Default: `"10m"`. */
  timeout?: Duration;
  /** Runs when there is news. What it records and pings is committed only if it finishes. */
  act?(pass: Pass<Given>): unknown;
}

/** A checked definition, with durations in milliseconds and every check a probe. */
export interface Runbook {
  readonly name: string;
  readonly every: number;
  readonly heartbeat: number;
  readonly timeout: number;
  readonly checks: Readonly<Record<string, Probe>>;
  readonly limits: Gate["limits"];
  readonly stopWhen?: Probe | undefined;
  readonly rules: RuleSet<unknown>;
  readonly sinks: readonly Sink[];
  readonly act?: ((pass: Pass) => unknown) | undefined;
}

const label = z
  .string()
  .check(
    z.regex(
      /^(?!__)[\p{L}\p{N}_][\p{L}\p{N}._-]{0,63}$/u,
      "a name is 1 to 64 letters, digits, dots, dashes or underscores",
    ),
  );

const probeSchema = z.object({ source: z.string(), timeout: z.number(), read: functionSchema() });
const checkSchema = z.custom<Check>(
  (check) => typeof check === "function" || probeSchema.safeParse(check).success,
  'expected a probe, such as command("…") or http("…"), or a function',
);
const sinkShape = z.object({ name: z.string(), send: functionSchema() });
const sinkSchema = z.custom<Sink>(
  (sink) => sinkShape.safeParse(sink).success,
  "expected a sink: { name, send }",
);
const distinctNames = (sinks: readonly Sink[]) =>
  new Set(sinks.map(({ name }) => name)).size === sinks.length;

const definitionSchema = z.strictObject({
  name: z.string(),
  every: z._default(positiveDurationSchema, 2 * MINUTE),
  heartbeat: z._default(positiveDurationSchema, HOUR),
  checks: z._default(z.record(label, checkSchema), {}),
  bounds: z.optional(z.custom<Bounds>()),
  stopWhen: z.optional(checkSchema),
  rules: z._default(ruleSetSchema, builtInRules),
  sinks: z._default(
    z.array(sinkSchema).check(z.refine(distinctNames, "two have the same name. Give each its own")),
    [],
  ),
  timeout: z._default(positiveDurationSchema, 10 * MINUTE),
  act: z.optional(functionSchema<(pass: Pass) => unknown>()),
});

/**
 * Checks a runbook. A wrong one throws here, when its module loads.
 *
 * @example
 * export default defineWatch({
 *   name: "deploy",
 *   checks: { deploy: http("https://ci.example.com/deploy") },
 *   act(pass) { pass.ping({ key: "moved", report: "The deploy moved.", evidence: [pass.board.deploy] }); },
 * });
 */
export function defineWatch<Given extends Checks = Record<never, never>>(
  definition: WatchDefinition<Given>,
): Runbook {
  const { name, checks, bounds, stopWhen, ...rest } = orThrow(
    validate(definitionSchema, definition, "bad-runbook", "The runbook"),
  );
  const toProbe = (check: Check, what: string) =>
    typeof check === "function" ? fromFunction(check, { source: `the runbook's ${what}` }) : check;
  return {
    ...rest,
    name: orThrow(checkName(name)),
    checks: Object.fromEntries(
      Object.entries(checks).map(([check, given]) => [check, toProbe(given, `check ${check}`)]),
    ),
    limits: createGate(bounds).limits,
    stopWhen: stopWhen && toProbe(stopWhen, "stopWhen"),
  };
}

const runbookShape = z.object({
  name: z.string(),
  limits: z.object({}),
  checks: z.record(z.string(), probeSchema),
});

/** Goes by shape, because a runbook may have been defined with another copy of this package. */
export function isRunbook(value: unknown): value is Runbook {
  return runbookShape.safeParse(value).success;
}
