import type { Dispatch, DraftBasics, Instant } from "@watch/core";
import type { Environment } from "@watch/ping";
import type { Checks, Host, ValueOf } from "@watch/runtime";
import type { Script, Step } from "./script.ts";

export type CheckScripts<Given extends Checks> = {
  readonly [Name in keyof Given]?: Script<ValueOf<Given[Name]>>;
};
export type ConditionScripts<Condition extends string> = { readonly [Name in Condition]?: Script<boolean> };

/** The runbook's other probes. By default `stopWhen` is false, and nothing is dispatched. */
export interface OtherScripts {
  readonly stopWhen?: Script<boolean>;
  readonly dispatches?: Script<readonly Dispatch[]>;
}

export interface ActionRun {
  action: string;
  subject?: string | undefined;
  /** What a declared action was given, if anything. */
  input?: unknown;
}

export interface SimulateOptions<
  Given extends Checks = Checks,
  Condition extends string = string,
  Deps = unknown,
> extends OtherScripts {
  /** What each check gives, after its `select`. A set's value is an object by key, and a stream's a list of new lines. */
  checks?: CheckScripts<Given>;
  conditions?: ConditionScripts<Condition>;
  /**
   * What each action does in place of its `work`, `run` or `command`: give a value, a `failure` or a `hang`. A function
   * is called each time, and may `set` what the action changed. By default an action is done, and gives nothing.
   */
  interventions?: Readonly<Record<string, Step<unknown> | ((run: ActionRun) => unknown)>>;
  /** What may really run. Nothing else does. */
  allow?: {
    checks?: readonly (keyof Given & string)[];
    conditions?: readonly Condition[];
    interventions?: readonly string[];
    sinks?: boolean;
  };
  /** Runs the `command` of a declared action that is allowed. Give `nodeHost()`. */
  host?: Pick<Host, "runAction">;
  /** The ledger to start from: Markdown, or lines to record. */
  ledger?: string | readonly (DraftBasics & { class?: string; fields?: object })[];
  /** The text of each document that a line cites, by its path. It is read afresh for each pass. */
  documents?: Record<string, string>;
  deps?: Deps;
  /** For sinks that are allowed to run. */
  env?: Environment;
  /** Default: the start of 2026, in UTC. */
  start?: Instant | string;
  /** By default an `act` that throws fails the test. `"retry"` lets the runtime retry it, as it would in production. */
  onThrow?: "fail" | "retry";
}
