import { type Duration, type Measured, orThrow, WatchError } from "@watch/core";
import { parseTime } from "@watch/core/internal";
import { type Every, type WatchForLine, watchFor } from "@watch/probe";
import { celPredicate } from "@watch/probe/patterns";
import { type JsonCheck, probeFromJson } from "@watch/runtime/node/internal";
import type { Project } from "./project.ts";
import { redactProbe } from "./redact-probe.ts";

/** `anomaly`, `stop` and `time` are in CEL. */
export interface WatchInput {
  check: JsonCheck;
  anomaly: string;
  severity?: string | undefined;
  every?: Every | undefined;
  ticks?: number | undefined;
  stop?: string | undefined;
  staleAfter?: Duration | undefined;
  /** The time that a sample says it is from. */
  time?: string | undefined;
}

/** A judgment of every sample, then a summary, which comes after an abort too. */
export async function* watch(
  { dir }: Project,
  { check, anomaly, stop, time, ...options }: WatchInput,
  signal?: AbortSignal,
): AsyncGenerator<WatchForLine> {
  if (options.ticks === undefined && stop === undefined)
    throw new WatchError("usage", "A watch needs an end. Add --ticks N or --stop CEL.");
  if (time !== undefined && options.staleAfter === undefined)
    throw new WatchError("usage", "--time says how old a sample is. Add --stale-after D.");
  yield* watchFor(redactProbe(await probeFromJson(check), check), {
    ...options,
    anomaly: compile("--anomaly", anomaly),
    stop: stop === undefined ? undefined : compile("--stop", stop),
    sampledAt: time === undefined ? undefined : timeOf(time),
    dir,
    signal,
  });
}

function compile(flag: string, source: string) {
  return orThrow(
    celPredicate(source).mapErr(({ code, message }) => new WatchError(code, `${flag}: ${message}`)),
  );
}

function timeOf(source: string): (sample: Measured) => number {
  const evaluate = compile("--time", source);
  return (sample) => orThrow(parseTime(String(evaluate(sample, undefined))));
}
