import { type Duration, toReading } from "@watch/core";
import { orThrow, positiveDurationSchema, validate } from "@watch/core/internal";
import type { PollContext, Probe } from "./probe.ts";

/** Makes a probe of any function. If it throws, or returns what JSON cannot hold, the poll has failed. */
export function fromFunction<Value>(
  read: (context: PollContext) => Value | Promise<Value>,
  { source = "a function", timeout = "30s" }: { source?: string; timeout?: Duration } = {},
): Probe<Value> {
  return {
    source,
    timeout: orThrow(validate(positiveDurationSchema, timeout, "bad-probe", "timeout")),
    read: async (context) => toReading(await read(context), { source, at: context.now }),
  };
}
