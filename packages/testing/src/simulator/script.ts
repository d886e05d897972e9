import { type Duration, type Instant, orThrow, parseDuration, WatchError } from "@watch/core";
import { parseTime } from "@watch/core/internal";

/** Registered, so that a script made by another copy of this package is still one. */
const STEP = Symbol.for("watch.script");

/** What one poll of a scripted check does. */
export type Step<Value> =
  | { [STEP]: "value"; value: Value; exit?: number | undefined; status?: number | undefined }
  | { [STEP]: "failure"; error: string }
  | { [STEP]: "hang" };

export interface Timeline<Value> {
  [STEP]: "timeline";
  /** In order of `after`, which is in milliseconds from when the script was set. */
  steps: readonly { after: number; step: Step<Value> }[];
}

/** A value, or what `reading`, `failure`, `hang`, `timeline` or `trace` gives. */
export type Script<Value> = Value | Step<Value> | Timeline<Value>;

/** A value with an exit code or an HTTP status. */
export function reading<const Value>(value: Value, codes: { exit?: number; status?: number }): Step<Value> {
  return { [STEP]: "value", value, ...codes };
}

/** A poll that fails, or an intervention that throws. */
export function failure(error = "scripted failure"): Step<never> {
  return { [STEP]: "failure", error };
}

/** A poll, or an intervention, that never ends. */
export function hang(): Step<never> {
  return { [STEP]: "hang" };
}

/**
 * Each entry holds from its time, counted from when the script is set, until the next. The first also holds before its time.
 *
 * @example timeline({ "0m": "BUILDING", "8m": "ERROR", "20m": failure("timeout"), "1h": "READY" })
 */
export function timeline<const Value>(
  entries: Readonly<Record<Duration, Value | Step<Value>>>,
): Timeline<Value> {
  return toTimeline(
    Object.entries(entries).map(([after, entry]) => ({
      after: orThrow(parseDuration(after)),
      step: toStep(entry),
    })),
  );
}

/** Recorded polls, in the rows that `watchctl replay` reads. The earliest is taken to be from when the script is set. */
export function trace<Value>(
  rows: Iterable<{ at: Instant | string; state: Value } | { at: Instant | string; error: string }>,
): Timeline<Value> {
  const steps = [...rows].map((row) => ({
    after: typeof row.at === "string" ? orThrow(parseTime(row.at)) : +row.at,
    step: "state" in row ? toStep(row.state) : failure(row.error),
  }));
  const first = steps.reduce((earliest, { after }) => Math.min(earliest, after), Number.POSITIVE_INFINITY);
  return toTimeline(steps.map(({ after, step }) => ({ after: after - first, step })));
}

function toTimeline<Value>(steps: Timeline<Value>["steps"]): Timeline<Value> {
  if (steps.length === 0)
    throw new WatchError("bad-script", "A timeline or a trace is empty. Give it at least one entry.");
  return { [STEP]: "timeline", steps: steps.toSorted((a, b) => a.after - b.after) };
}

function isMade<Value>(script: Script<Value>): script is Step<Value> | Timeline<Value> {
  return typeof script === "object" && script !== null && STEP in script;
}

export function toStep<Value>(entry: Value | Step<Value>): Step<Value> {
  const [first] = stepsOf(entry);
  return first?.step ?? hang();
}

export function stepsOf<Value>(script: Script<Value>): Timeline<Value>["steps"] {
  if (!isMade(script)) return [{ after: 0, step: { [STEP]: "value", value: script } }];
  return script[STEP] === "timeline" ? script.steps : [{ after: 0, step: script }];
}

/** Gives a step's value, throws its failure, or never settles. */
export async function perform<Value>(step: Step<Value>): Promise<Extract<Step<Value>, { value: Value }>> {
  switch (step[STEP]) {
    case "value":
      return step;
    case "failure":
      throw new Error(step.error);
    case "hang":
      return new Promise(() => undefined);
  }
}

export function hangs(step: Step<unknown>): boolean {
  return step[STEP] === "hang";
}
