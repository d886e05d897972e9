import type { StandardSchemaV1 } from "@standard-schema/spec";
import { ok, type Result } from "neverthrow";
import * as z from "zod/mini";
import english from "zod/v4/locales/en.js";
import { fail, type WatchError } from "./error.ts";
import { oneLine } from "./text.ts";

type Issue = Pick<StandardSchemaV1.Issue, "message" | "path">;

/** Checks a value at a boundary. The error reads "`where`: path: what is wrong". */
export function validate<Schema extends z.core.$ZodType>(
  schema: Schema,
  value: unknown,
  code: string,
  where: string,
): Result<z.output<Schema>, WatchError> {
  const parsed = z.safeParse(schema, value, { error: explain });
  return parsed.success ? ok(parsed.data) : fail(code, describe(where, parsed.error.issues));
}

/** `validate` for a consumer's schema, from any library that implements Standard Schema. */
export function validateStandard<Output>(
  schema: StandardSchemaV1<unknown, Output>,
  value: unknown,
  code: string,
  where: string,
): Result<Output, WatchError> {
  const parsed = schema["~standard"].validate(value);
  if (parsed instanceof Promise)
    return fail(code, `${where}: the schema is asynchronous. Use one that is not.`);
  return parsed.issues ? fail(code, describe(where, parsed.issues)) : ok(parsed.value);
}

/** A function in a definition. Only that it is one can be checked; its signature is the compiler's job. */
export function functionSchema<Signature>() {
  return z.custom<Signature>((value) => typeof value === "function", "expected a function");
}

const explain: z.core.$ZodErrorMap = (issue) => {
  if (issue.code === "unrecognized_keys" && issue.inst instanceof z.ZodMiniObject) {
    const known = Object.keys(issue.inst._zod.def.shape).join(", ");
    return `unknown key "${issue.keys.join('", "')}". Use one of: ${known}`;
  }
  if (issue.code === "invalid_type" && issue.input === undefined) return "is missing. Add it";
  if (issue.code === "invalid_key") return issue.issues[0]?.message;
  return english().localeError(issue);
};

function describe(where: string, issues: readonly Issue[]): string {
  const faults = issues.slice(0, 5).map(({ path = [], message }) => {
    const place = path.map((step) => String(typeof step === "object" ? step.key : step)).join(".");
    return oneLine(`${place === "" ? "" : `${place}: `}${message.replace(/\.$/, "")}.`, 500);
  });
  return `${where}: ${faults.join(" ")}`;
}

export const standardSchema = z.custom<StandardSchemaV1>(
  (schema) => "~standard" in Object(schema),
  "expected a Standard Schema, such as z.object({ … })",
);
