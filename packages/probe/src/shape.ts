import {
  type Duration,
  failedReading,
  orThrow,
  type Reading,
  type ReadingOptions,
  toReading,
  WatchError,
} from "@watch/core";
import {
  functionSchema,
  hideCredentials,
  messageOf,
  positiveDurationSchema,
  SECOND,
  stableJson,
} from "@watch/core/internal";
import * as z from "zod/mini";
import { applyMasks, type Mask, masksSchema } from "./masks.ts";
import type { Probe } from "./probe.ts";
import { hearing, withWarnings } from "./warnings.ts";

/** The options of every probe. The state is what is left after `select`, then `mask`, then `sort`. */
export interface ProbeOptions<Raw, Value, Facts> {
  /** Picks the state out of the raw value. If it throws, the poll has failed. */
  select?: ((raw: Raw, facts: Facts) => Value | Promise<Value>) | undefined;
  /** What to ignore, in a text or in the strings of a structure. Each match becomes `<masked>`. */
  mask?: Mask | readonly Mask[] | undefined;
  /** Ignores the order of a text's lines, or of an array's items. */
  sort?: boolean | undefined;
  /** Says whether the state is good. If it throws, or gives anything but yes or no, the poll has failed. */
  healthy?: ((value: NoInfer<Value>, facts: Facts) => boolean | Promise<boolean>) | undefined;
  /** Whether each turn of health is pinged. Default: only where no `act`, tick command or agent handles the wake. */
  ping?: boolean | undefined;
  /** Default: `"30s"`. */
  timeout?: Duration | undefined;
  /** Names the probe in readings and evidence. */
  source?: string | undefined;
}

export interface Shape<Raw, Facts> {
  select?: ((raw: Raw, facts: Facts) => unknown) | undefined;
  mask: readonly Mask[];
  sort: boolean;
  healthy?: ((value: unknown, facts: Facts) => unknown) | undefined;
}

/** The fields that check `ProbeOptions`, to spread into a probe's own schema. */
export function shapeFields<Raw, Facts>() {
  return {
    select: z.optional(functionSchema<(raw: Raw, facts: Facts) => unknown>()),
    mask: z._default(masksSchema, []),
    sort: z._default(z.boolean(), false),
    healthy: z.optional(functionSchema<(value: unknown, facts: Facts) => unknown>()),
    ping: z.optional(z.boolean()),
    timeout: z._default(positiveDurationSchema, 30 * SECOND),
    source: z.optional(z.string().check(z.minLength(1), z.overwrite(hideCredentials))),
  };
}

/** Turns what a probe got into its reading, which keeps `raw`. */
export async function shapeReading<Value, Raw, Facts>(
  { select, mask, sort, healthy }: Shape<Raw, Facts>,
  raw: Raw,
  facts: Facts,
  taken: ReadingOptions,
): Promise<Reading<Value>> {
  let state: unknown = raw;
  const warnings: string[] = [];
  try {
    if (select) state = await hearing(warnings, () => select(raw, facts));
  } catch (thrown) {
    return failedReading(`select failed: ${messageOf(thrown)}`, taken);
  }
  try {
    if (mask.length > 0) state = applyMasks(state, mask);
    if (sort) state = sorted(state);
  } catch (thrown) {
    return failedReading(messageOf(thrown), taken);
  }
  // Masks and sorting keep the type that `select` gave, and without `select` the value is the raw one.
  const read = await toReading(state as Value, { ...taken, raw });
  const reading = read.measured ? withWarnings(read, warnings) : read;
  return healthy ? judged(reading, (value) => healthy(value, facts)) : reading;
}

/** Adds to a reading whether it is healthy. */
export async function judged<Value>(
  reading: Reading<Value>,
  healthy: (value: Value) => unknown,
): Promise<Reading<Value>> {
  if (!reading.measured) return reading;
  const taken = { source: reading.source, at: Date.parse(reading.at) };
  try {
    const warnings: string[] = [];
    const verdict = await hearing(warnings, () => healthy(reading.value));
    if (typeof verdict === "boolean") return { ...withWarnings(reading, warnings), healthy: verdict };
    return failedReading(
      `healthy gave ${verdict === null ? "null" : typeof verdict}, and must give true or false.`,
      taken,
    );
  } catch (thrown) {
    return failedReading(`healthy failed: ${messageOf(thrown)}`, taken);
  }
}

/** Whether a poll failed in the check's own `select` or `healthy`, and not for want of a good answer. */
export function isOwnFault(error: string): boolean {
  return (
    /(?:^|: )(?:select failed:|healthy failed:|healthy gave )/.test(error) &&
    !/\(HTTP [45]\d\d\)$/.test(error)
  );
}

/** What a probe with these options says of itself. */
export function healthOf({
  healthy,
  ping,
}: {
  healthy?: NonNullable<Probe["health"]>["judge"] | undefined;
  ping?: boolean | undefined;
}): Pick<Probe, "health"> {
  if (healthy) return { health: { judge: healthy, ping } };
  if (ping === undefined) return {};
  throw new WatchError("bad-probe", "`ping` is about turns of health. Give `healthy` too, or leave it out.");
}

/** By code unit, not by locale, so that every machine finds the same state. */
export function sorted(state: unknown): unknown {
  if (typeof state === "string") {
    const ending = state.endsWith("\n") ? "\n" : "";
    const lines = state.slice(0, state.length - ending.length).split("\n");
    return lines.sort().join("\n") + ending;
  }
  if (!Array.isArray(state)) {
    throw new Error("sort needs a text or an array. Use select to pick the one whose order is noise.");
  }
  if (state.every((item) => typeof item === "number")) return [...state].sort((a, b) => a - b);
  return state
    .map((item: unknown) => ({ item, key: orThrow(stableJson(item)) }))
    .sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key))
    .map(({ item }) => item);
}
