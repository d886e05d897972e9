import type { Result } from "neverthrow";
import { ok } from "neverthrow";
import type { WatchError } from "../error.ts";
import { own } from "../json.ts";
import { validateStandard } from "../validate.ts";
import type { Fields, LineClass } from "./classes.ts";

/**
 * Checks a line's fields against its class, and gives them as the class's schema reads them.
 * A typed `2024` may be meant as text, so a field that the schema rejects is offered again as text.
 */
export function classFields(
  { name, fields: schema }: LineClass,
  fields: Fields,
): Result<unknown, WatchError> {
  if (!schema) return ok(fields);
  const check = (offered: Fields) =>
    validateStandard(schema, offered, "bad-fields", `The fields of a ${name} line`);
  return check(fields).orElse((error) => {
    const first = schema["~standard"].validate(fields);
    const rejected = first instanceof Promise ? [] : (first.issues ?? []);
    const asText = { ...fields };
    for (const { path: [step] = [] } of rejected) {
      const field = String(typeof step === "object" ? step.key : step);
      const value = own(fields, field);
      if (typeof value === "number" || typeof value === "boolean") asText[field] = String(value);
    }
    return check(asText).mapErr(() => error);
  });
}
