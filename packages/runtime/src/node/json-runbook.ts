import { type BuiltInClasses, orThrow, type RuleSet } from "@watch/core";
import { quote, validate } from "@watch/core/internal";
import type { MeasureOptions } from "@watch/measure";
import type { PingPolicy } from "@watch/ping";
import type { Bounds, Probe } from "@watch/probe";
import { command, http } from "@watch/probe/node";
import * as z from "zod/mini";
import type { ActionDefinition } from "../model/action.ts";
import { defineWatch } from "../model/define-watch.ts";
import type { DeclaredLine, Runbook } from "../model/runbook.ts";
import { loadRules, loadSkill } from "./import-module.ts";
import { checkSchema, type JsonCheck, probeFromJson } from "./json-check.ts";
import { sinkFromJson, sinkSchema } from "./json-sink.ts";
import { thresholdsFromJson, thresholdsSchema } from "./json-threshold.ts";

const RUNBOOK_FORMAT = 1;

const text = z.optional(z.string());

const cronSchema = z.strictObject({ cron: z.string(), zone: text });
const everySchema = z.union(
  [z.string(), cronSchema, z.strictObject({ trigger: z.string() })],
  'expected a duration such as "2m", a cron expression, { "cron", "zone" } or { "trigger" }',
);
const scheduleSchema = z.union([z.string(), cronSchema], 'expected a cron expression, or { "cron", "zone" }');

/** `defineWatch` judges the rest of it, by the rule set. */
const lineShape = z.object({ key: z.string(), text: z.string() });
const standingSchema = z.custom<DeclaredLine<BuiltInClasses, string>>(
  (line) => lineShape.safeParse(line).success,
  'expected a line, such as { "class": "prohibition", "key": "no-rollback", "text": "Do not roll back." }',
);

/** `defineWatch` judges the rest of it, as it does for an action in code. */
const actionShape = z.object({ command: z.string() });
const actionSchema = z.custom<Omit<ActionDefinition, "run" | "input">>(
  (action) => actionShape.safeParse(action).success,
  'expected an action with a command, such as { "command": "./rollback.sh" }',
);

const jsonRunbookSchema = z.strictObject({
  format: z.optional(
    z.literal(RUNBOOK_FORMAT, "is newer than this version reads, or is not a format. Upgrade watch"),
  ),
  name: text,
  description: text,
  /** Each a package, or a path from the project's folder, whose default export is a skill. */
  extends: z.optional(
    z.array(
      z.union(
        [z.string(), z.strictObject({ skill: z.string(), params: z.optional(z.unknown()) })],
        'expected a package or a path, or { "skill", "params" }',
      ),
      'expected a list, such as ["./skills/safety.ts"]',
    ),
  ),
  procedure: text,
  every: z.optional(everySchema),
  schedules: z.optional(z.record(z.string(), scheduleSchema)),
  heartbeat: text,
  /** The variable that holds a URL to call after each heartbeat. */
  afterHeartbeat: z.optional(z.strictObject({ env: z.string() })),
  pace: text,
  retireAfter: z.optional(z.union([z.number(), z.literal("never")], 'must be a count of passes, or "never"')),
  timeout: text,
  checks: z.optional(z.record(z.string(), checkSchema)),
  thresholds: z.optional(thresholdsSchema),
  maxSpend: z.optional(z.union([z.number(), z.string()], "must be an amount in dollars, such as 5")),
  latency: z.optional(z.custom<MeasureOptions["latency"]>()),
  meanings: z.optional(z.record(z.string(), z.string())),
  conditions: z.optional(z.record(z.string(), z.omit(checkSchema, { healthy: true, ping: true }))),
  standing: z.optional(z.array(standingSchema)),
  actions: z.optional(z.record(z.string(), actionSchema)),
  tickCmd: text,
  bounds: z.optional(z.custom<Bounds>()),
  stopWhen: text,
  /** A package, or a path from the project's folder, that exports a rule set as `default` or as `rules`. */
  rules: text,
  sinks: z.optional(z.array(sinkSchema)),
  notify: z.optional(z.boolean()),
  pings: z.optional(z.custom<PingPolicy>()),
});

/** A runbook with no code. `watchctl arm` writes this form. */
export type JsonRunbook = z.infer<typeof jsonRunbookSchema>;

/** Builds the runbook that a JSON one describes. A wrong one throws. */
export async function runbookFromJson(json: unknown, defaultName: string, dir: string): Promise<Runbook> {
  const {
    format,
    extends: extended = [],
    name = defaultName,
    checks = {},
    thresholds = {},
    conditions = {},
    afterHeartbeat,
    stopWhen,
    rules,
    sinks = [],
    ...rest
  } = orThrow(validate(jsonRunbookSchema, json, "bad-runbook", "The runbook"));
  // Its classes are known only now, so they have no part in the types.
  const ruleSet: Omit<RuleSet, "~classes"> | undefined =
    rules === undefined ? undefined : await loadRules(rules, dir);
  const skills = [];
  for (const one of extended)
    skills.push(
      await (typeof one === "string"
        ? loadSkill(one, undefined, dir)
        : loadSkill(one.skill, one.params, dir)),
    );
  return defineWatch({
    ...rest,
    extends: skills,
    name,
    checks: {
      ...(await probesFromJson(checks, "check")),
      ...(await thresholdsFromJson(thresholds, Object.keys(checks))),
    },
    conditions: await probesFromJson(conditions, "condition"),
    afterHeartbeat: afterHeartbeat && http(afterHeartbeat),
    stopWhen: stopWhen === undefined ? undefined : command(stopWhen),
    rules: ruleSet,
    sinks: sinks.map(sinkFromJson),
  });
}

async function probesFromJson(
  checks: Record<string, JsonCheck>,
  kind: string,
): Promise<Record<string, Probe>> {
  const probes: [string, Probe][] = [];
  for (const [name, check] of Object.entries(checks))
    probes.push([name, await probeFromJson(check, `The ${kind} ${quote(name)}`)]);
  return Object.fromEntries(probes);
}
