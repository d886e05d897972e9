import { WatchError } from "@watch/core";
import { fail, jsonOrNothing, validate } from "@watch/core/internal";
import type { Result } from "neverthrow";
import * as z from "zod/mini";

const formatSchema = z.object({ format: z.number() });

interface Expected<Value> {
  schema: z.ZodMiniType<Value>;
  /** The newest format that this version reads. */
  format: number;
  /** Names the text in an error. */
  where: string;
}

/** Reads stored JSON that states its format. Damage is an error value. A newer format throws, since nothing may replace it. */
export function parseStored<Value>(
  text: string,
  { schema, format, where }: Expected<Value>,
): Result<Value, WatchError> {
  const json = jsonOrNothing(text);
  if (json === undefined) return fail("damaged", `${where} is ${text.trim() === "" ? "empty" : "not JSON"}.`);
  const found = formatSchema.safeParse(json).data?.format ?? format;
  if (found > format) {
    const message = `${where} is in format ${found}, which is newer than this version reads (${format}). Upgrade watch.`;
    throw new WatchError("newer-format", message);
  }
  return validate(schema, json, "damaged", `${where} is not valid`);
}
