import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { BuiltInClasses, Dispatch, Draft, DraftBasics, Duration, RuleSet } from "@watch/core";
import type { MeasureOptions, Usd } from "@watch/measure";
import type { PingPolicy, PingRules, Pings, Sink } from "@watch/ping";
import type { Bounds, Every, Gate, Matters, PollContext, Probe } from "@watch/probe";
import type { Cadence } from "@watch/probe/internal";
import type { Action, ActionDefinitions, CallsOf } from "./action.ts";
import type { Check, Checks, ValueOf } from "./board.ts";
import type { Composed } from "./compose.ts";
import type { Pass } from "./pass.ts";
import type { Inherited } from "./skill.ts";

/** A standing line that the runbook itself is the source of. */
export type DeclaredLine<Classes, Condition> = {
  [Name in keyof Classes]: Draft<Classes, Name> & { class: Name; while?: Condition };
}[keyof Classes];

type MattersOf<Given> = { readonly [Name in keyof Given]?: Matters<ValueOf<Given[Name]>> };

export interface WatchDefinition<
  Given extends Checks,
  Classes,
  Condition extends string,
  Memo,
  Deps,
  Name extends string = never,
  Subjects = unknown,
  Schemas = unknown,
  Skills = [],
> {
  /** 1 to 64 characters of `a-z 0-9 . _ -`. */
  name: string;
  description?: string;
  /** The skills whose parts join these. Their prohibitions and actions cannot be overridden. */
  extends?: Skills;
  /** How to handle a wake, in words. It is in the brief and on the runbook's page. */
  procedure?: string;
  /** When to poll: a duration, a cron expression, `{ cron, zone }` or `{ trigger }`. Default: `"2m"`. */
  every?: Every;
  /** How long `startWatch` waits before it does anything. Default: not at all. */
  startAfter?: Duration;
  /** Wall-clock times at which to wake `act`, by name: each a cron expression, or `{ cron, zone }`. */
  schedules?: Readonly<Record<string, string | { cron: string; zone?: string }>>;
  /** What to poll, in order. */
  checks?: Given & Checks;
  /** What each check's results mean, for the runbook's page. */
  meanings?: { readonly [Name in keyof NoInfer<Given & Inherited<Skills>["checks"]>]?: string };
  /** By check, which changes are worth a wake, such as a move of over 5% from the told value. Default: all. */
  matters?: NoInfer<MattersOf<Given & Inherited<Skills>["checks"]>>;
  bounds?: Bounds;
  /** Ends the watch when it holds. */
  stopWhen?: Check;

  rules?: RuleSet<Classes>;
  /** What a standing line's `while` can cite: a command that exits 0 or 1, or anything that gives a boolean. */
  conditions?: Readonly<Record<Condition, Check>>;
  standing?: readonly NoInfer<
    DeclaredLine<Classes & Inherited<Skills>["classes"], Condition | Inherited<Skills>["condition"]>
  >[];
  /** What may be done to the watched system, by name. A runbook that declares any refuses every other. */
  actions?: ActionDefinitions<
    Name,
    Subjects,
    Schemas,
    NoInfer<Deps>,
    keyof NoInfer<Given & Inherited<Skills>["checks"]> & string
  >;
  /** Agents in flight. One is wedged after `window` with no life, and `replyWindow` with no answer to a message. */
  dispatches?: {
    list(context: PollContext): readonly Dispatch[] | Promise<readonly Dispatch[]>;
    window: Duration;
    replyWindow: Duration;
  };
  sinks?: readonly Sink[];
  /** Sends each change to the sinks as a notice, unless a health or threshold ping tells of it. Default: no. */
  notify?: boolean;
  /** Reminders, grouping and quiet hours; and strict evidence, guards and wording. */
  pings?: PingPolicy & PingRules;

  /** The longest time between passes. Default: `"1h"`. */
  heartbeat?: Duration;
  /** Run after each heartbeat, such as `http({ env: "HEALTHCHECK_URL" })`, so that an outside service notices a dead watch. */
  afterHeartbeat?: Check;
  /** How far out an active board's next pass is: 15 to 60 minutes. Default: `"30m"`. */
  pace?: Duration;
  /** The quiet passes in a row after which retirement is suggested. A watch that is meant to be permanent says `"never"`. Default: 48. */
  retireAfter?: number | "never";
  /** How long a handler, or an agent's pass, may take. Default: `"10m"`. */
  timeout?: Duration;

  /** Whether its passes are recorded as evidence. Turn it off where the evidence is of other agents. Default: they are. */
  selfMeasured?: boolean;
  /** In dollars a day. Once `pass.spend` has reached it, wakes are held until midnight in UTC, with one ping. */
  maxSpend?: number | string;
  /** How long each agent may take to reply on each edge, for Efficiency. */
  latency?: MeasureOptions["latency"];

  /** The schema of `pass.memo`, which is kept between passes. It must accept `undefined` or `{}` to start from. */
  memo?: StandardSchemaV1<unknown, Memo>;
  /** Makes `pass.deps`, unless they are given when the watch starts. */
  deps?: () => Deps | Promise<Deps>;
  /** A command that handles each wake in a fresh process. It gets the wake as JSON on stdin. */
  tickCmd?: string;
  /** Runs when there is a reason to. */
  act?(
    pass: Pass<
      Given & Inherited<Skills>["checks"],
      Classes & Inherited<Skills>["classes"],
      Memo,
      Deps,
      CallsOf<Name, Subjects, Schemas> | Inherited<Skills>["calls"]
    >,
  ): unknown;
}

/** What `defineWatch` gives: a checked definition, to start, tick or simulate. */
export interface Runbook<Given extends Checks = Checks, Condition extends string = string, Deps = unknown> {
  readonly name: string;
  readonly description?: string | undefined;
  readonly rules: RuleSet<unknown>;
  /** Only a type. */
  readonly "~types"?: { checks: Given; condition: Condition; deps: Deps };

  // The rest is the definition with its durations in milliseconds, and every check a probe.
  /** @internal */ readonly every: Cadence;
  /** @internal */ readonly startAfter: number;
  /** @internal */ readonly schedules: Readonly<Record<string, Cadence>>;
  /** @internal */ readonly checks: Readonly<Record<string, Probe>>;
  /** @internal */ readonly meanings: Readonly<Record<string, string>>;
  /** @internal */ readonly matters: Readonly<Record<string, Matters>>;
  /** @internal */ readonly bounds: Gate["bounds"];
  /** @internal */ readonly stopWhen?: Probe | undefined;
  /** @internal */ readonly conditions: Readonly<Record<string, Probe>>;
  /** @internal */ readonly standing: readonly DraftBasics[];
  /** @internal */ readonly actions: Readonly<Record<string, Action>>;
  /** @internal */ readonly skills: Composed["skills"];
  /** @internal */ readonly origins: Composed["origins"];
  /** @internal */ readonly procedures: Composed["procedures"];
  /** @internal When its code was loaded, which says which of two processes has the newer one. */
  readonly definedAt: number;
  /** @internal When its file was last changed, if `loadRunbook` read it from one. */
  readonly savedAt?: number;
  /** @internal */ readonly dispatches?: { list: Probe; window: number; replyWindow: number } | undefined;
  /** @internal */ readonly sinks: readonly Sink[];
  /** @internal */ readonly notify: boolean;
  /** @internal */ readonly pings: Pick<Pings, "sinks" | "policy">;
  /** @internal */ readonly pingRules: PingRules;
  /** @internal */ readonly heartbeat: number;
  /** @internal */ readonly afterHeartbeat?: Probe | undefined;
  /** @internal */ readonly pace: number;
  /** @internal */ readonly retireAfter: number | "never";
  /** @internal */ readonly timeout: number;
  /** @internal */ readonly selfMeasured: boolean;
  /** @internal */ readonly maxSpend?: Usd | undefined;
  /** @internal */ readonly latency?: MeasureOptions["latency"];
  /** @internal */ readonly memo?: StandardSchemaV1 | undefined;
  /** @internal */ readonly deps?: (() => unknown) | undefined;
  /** @internal */ readonly tickCmd?: string | undefined;
  /** @internal */ readonly act?:
    | ((pass: Pass<Checks, BuiltInClasses, unknown, unknown>) => unknown)
    | undefined;
}

/** A sentence that names the skill which a part such as `action restart` came from, or nothing. */
export function fromSkill({ origins }: Pick<Runbook, "origins">, part: string): string {
  return origins[part] === undefined ? "" : ` From the skill ${origins[part]}.`;
}
