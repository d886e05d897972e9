import { type Duration, orThrow, WatchError } from "@watch/core";
import {
  HOUR,
  MINUTE,
  messageOf,
  own,
  positiveDurationSchema,
  quote,
  SECOND,
  validate,
} from "@watch/core/internal";
import type { Probe } from "@watch/probe";
import type { Checks, Runbook, Skill, ValueOf } from "@watch/runtime";
import * as z from "zod/mini";
import type { SimulateOptions } from "../simulator/options.ts";
import { type Step, toStep } from "../simulator/script.ts";
import { readStep } from "../simulator/scripted-probe.ts";
import { asRunbook } from "../simulator/simulate.ts";
import type { Simulation } from "../simulator/simulation.ts";
import { mayAskApproval } from "./approvals.ts";
import { type History, histories, plainHistories, type Values } from "./history.ts";
import { BUILT_IN, type BuiltInInvariant, type Judge } from "./invariants.ts";
import { type Breach, play } from "./trial.ts";

type World<Given extends Checks, Condition extends string> = {
  [Name in keyof Given]: ValueOf<Given[Name]>;
} & Record<Condition, boolean>;

/** Asked after every step of a history. It is broken if it gives `false` or throws. */
export type Invariant<Given extends Checks = Checks, Condition extends string = string> = (
  sim: Simulation<Given, Condition>,
) => unknown;

export interface CheckRunbookOptions<
  Given extends Checks = Checks,
  Condition extends string = string,
  Deps = unknown,
> extends Omit<SimulateOptions<Given, Condition, Deps>, "onThrow"> {
  /** What each check may give. A condition that has no list and no script may be `false` or `true`. */
  values?: {
    readonly [Name in keyof World<Given, Condition>]?: readonly (
      | World<Given, Condition>[Name]
      | Step<World<Given, Condition>[Name]>
    )[];
  };
  /** The world in which no ping should stay open. Each history starts there. Default: the first of each list that its check calls healthy. */
  healthy?: Partial<World<Given, Condition>>;
  /** Your own by name, and `false` for each built-in one that should not be held. */
  invariants?: { readonly [Name in BuiltInInvariant]?: false } & Readonly<
    Record<string, false | Invariant<Given, Condition>>
  >;
  /** What "long" is. Default: four hours, or more for a watch that is slower to notice. */
  patience?: Duration;
  /** How many random histories to try. Default: 30. */
  runs?: number;
  /** The most steps in one. Default: 10. */
  steps?: number;
  /** Default: 1. */
  seed?: number;
}

const count = z.int().check(z.gte(1));
const optionsSchema = z.object({
  values: z._default(z.record(z.string(), z.array(z.unknown()).check(z.minLength(1, "needs a value"))), {}),
  healthy: z._default(z.record(z.string(), z.unknown()), {}),
  patience: z.optional(positiveDurationSchema),
  runs: z._default(count, 30),
  steps: z._default(count, 10),
  seed: z._default(z.int(), 1),
});

/**
 * Throws seeded histories at a runbook: values, failed polls, time, crashes, failing interventions,
 * sinks that are down, answers and approvals. It rejects with the shortest that it finds to break an invariant.
 *
 * @example await checkRunbook(deploy, { values: { deploy: ["READY", "BUILDING", "ERROR"] } });
 */
export async function checkRunbook<Given extends Checks, Condition extends string, Deps>(
  tested: Runbook<Given, Condition, Deps> | Skill<Given, unknown, Condition>,
  options: NoInfer<CheckRunbookOptions<Given, Condition, Deps>> = {},
): Promise<void> {
  const runbook = asRunbook(tested);
  const given = orThrow(validate(optionsSchema, options, "bad-options", "The options of checkRunbook"));
  const { runs, steps, seed, patience = patienceFor(runbook) } = given;
  const values = valuesFor(runbook, options, given);
  const firsts: Record<string, unknown> = {};
  for (const [name, list] of Object.entries(values))
    if (!Object.hasOwn(given.healthy, name))
      firsts[name] = await firstHealthy(own(runbook.checks, name), list);
  const setting = { runbook, options, patience, healthy: { ...firsts, ...given.healthy } };
  let judges = judgesOf(options.invariants ?? {});

  const fc = await import("fast-check");
  const poll = runbook.every.kind === "interval" ? runbook.every.ms : 2 * MINUTE;
  const approvals = mayAskApproval(runbook, options);
  const examples = plainHistories(values, 2 * poll, approvals).map((history): [History] => [history]);
  let shortest: Breach | undefined;
  const holds = async (history: History) => {
    const breach = await play(history, { ...setting, judges });
    if (!breach) return true;
    shortest = breach;
    // Shrinking must not wander off to another fault.
    judges = Object.fromEntries(Object.entries(judges).filter(([name]) => name === breach.invariant));
    return false;
  };
  const { failed, errorInstance } = await fc.check(
    fc.asyncProperty(histories(fc, values, [2 * poll, poll, SECOND, 45 * MINUTE], steps, approvals), holds),
    { seed, examples, numRuns: examples.length + runs },
  );
  if (shortest) throw new WatchError("invariant-broken", report(runbook.name, shortest, seed));
  if (failed) throw errorInstance;
}

async function firstHealthy(probe: Probe | undefined, values: readonly unknown[]): Promise<unknown> {
  if (!probe?.health) return values[0];
  for (const value of values) {
    const step = toStep(value);
    const context = { now: 0, signal: new AbortController().signal };
    if ("value" in step && (await readStep(probe, step, context)).healthy) return value;
  }
  throw new WatchError(
    "bad-options",
    `None of the values of ${quote(probe.source)} is healthy, so no history could start well. Add one.`,
  );
}

function patienceFor({ every, heartbeat, bounds }: Runbook): number {
  const poll = every.kind === "interval" ? every.ms : heartbeat;
  return Math.max(4 * HOUR, 3 * poll + bounds.confirm + (bounds.settle ?? bounds.maxBackoff));
}

function valuesFor(
  { checks, conditions }: Runbook,
  { conditions: scripted = {}, allow }: SimulateOptions,
  { values, healthy }: z.infer<typeof optionsSchema>,
): Values {
  const known = [...Object.keys(checks), ...Object.keys(conditions)];
  const unknown = Object.keys({ ...values, ...healthy }).find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new WatchError(
      "bad-script",
      `The runbook has no check or condition ${quote(unknown)}. It has: ${known.join(", ")}.`,
    );
  const free = Object.keys(conditions).filter(
    (name) => !Object.hasOwn(scripted, name) && !allow?.conditions?.includes(name),
  );
  return { ...Object.fromEntries(free.map((name) => [name, [false, true]])), ...values };
}

function judgesOf(
  invariants: Readonly<Record<string, false | Invariant | undefined>>,
): Record<string, Judge> {
  const judges = new Map<string, Judge>(Object.entries(BUILT_IN));
  for (const [name, invariant] of Object.entries(invariants)) {
    if (invariant) judges.set(name, toJudge(invariant));
    else if (invariant === false && !judges.delete(name)) {
      const names = Object.keys(BUILT_IN).join(", ");
      throw new WatchError(
        "bad-options",
        `There is no invariant ${quote(name)} to turn off. There are: ${names}.`,
      );
    }
  }
  return Object.fromEntries(judges);
}

function toJudge(invariant: Invariant): Judge {
  return async ({ sim }) => {
    try {
      return (await invariant(sim)) === false ? "It gave false." : undefined;
    } catch (thrown) {
      return messageOf(thrown);
    }
  };
}

function report(watch: string, { invariant, fault, steps, transcript }: Breach, seed: number): string {
  return [
    `The runbook ${quote(watch)} breaks the invariant ${quote(invariant)}. ${fault}`,
    `The shortest history found:\n${steps.map((step, n) => `  ${n + 1}. ${step}`).join("\n")}`,
    `Transcript:\n${transcript.replace(/^/gm, "  ")}`,
    `To see it again, give the same options and seed: ${seed}.`,
  ].join("\n\n");
}
