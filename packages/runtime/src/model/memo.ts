import { type Json, orThrow } from "@watch/core";
import { jsonSchema, stableJson, validateStandard } from "@watch/core/internal";
import type { Runbook } from "./runbook.ts";

/** A copy of the stored memo for `act` to change, or the schema's starting value. One that does not fit throws. */
export function readMemo({ memo: schema }: Pick<Runbook, "memo">, stored: Json | undefined): unknown {
  if (!schema) return undefined;
  const read = (value: unknown, where: string) => validateStandard(schema, value, "bad-memo", where);
  if (stored !== undefined)
    return orThrow(
      read(structuredClone(stored), "The stored memo no longer fits its schema, which must still accept it"),
    );
  return orThrow(
    read(undefined, "").orElse(() =>
      read({}, "The memo's schema needs a default for each field, to start from"),
    ),
  );
}

/** The memo as it will be stored. It throws for one that the next pass could not read. */
export function writeMemo(runbook: Pick<Runbook, "memo">, memo: unknown): Json | undefined {
  if (!runbook.memo || memo === undefined) return undefined;
  const json = jsonSchema.parse(JSON.parse(orThrow(stableJson(memo))));
  orThrow(validateStandard(runbook.memo, json, "bad-memo", "The memo"));
  return json;
}
