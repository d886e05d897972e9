import { orThrow } from "@watch/core";
import { functionSchema, validate } from "@watch/core/internal";
import * as z from "zod/mini";
import type { PollContext, Probe } from "./probe.ts";
import { healthOf, type ProbeOptions, shapeFields, shapeReading } from "./shape.ts";

/** Makes a probe of any function. If it throws, or returns what JSON cannot hold, the poll has failed. */
export function fromFunction<Raw, Value = Raw>(
  read: (context: PollContext) => Raw | Promise<Raw>,
  options: ProbeOptions<Raw, Value, PollContext> = {},
): Probe<NoInfer<Value>> {
  orThrow(validate(functionSchema(), read, "bad-probe", "fromFunction"));
  const schema = z.strictObject(shapeFields<Raw, PollContext>());
  const shape = orThrow(validate(schema, options, "bad-probe", "fromFunction"));
  const { source = "a function", timeout } = shape;
  return {
    source,
    timeout,
    ...healthOf(shape),
    read: async (context) => shapeReading(shape, await read(context), context, { source, at: context.now }),
  };
}
