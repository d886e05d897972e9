import type { StandardSchemaV1 } from "@standard-schema/spec";
import { orThrow, WatchError } from "@watch/core";
import { functionSchema, standardSchema, validate, validateStandard } from "@watch/core/internal";
import * as z from "zod/mini";
import { isRunbook, loadTime } from "./define-watch.ts";
import { checkName } from "./names.ts";
import type { Runbook } from "./runbook.ts";

/** One runbook for many watches, such as one for each user. The instance `acme` of `repo` is the watch `repo.acme`. */
export interface Template<Params = unknown, Made extends Runbook = Runbook> {
  readonly name: string;
  /** The runbook of one instance. Parameters that do not fit throw. */
  instance(id: string, params: Params): Made;
}

/**
 * A wrong definition throws.
 *
 * @example
 * const repo = defineTemplate({
 *   name: "repo",
 *   params: z.object({ url: z.url() }),
 *   watch: ({ url }, name) => defineWatch({ name, checks: { head: http(url) } }),
 * });
 */
export function defineTemplate<Input, Params, Made extends Runbook>(definition: {
  name: string;
  params: StandardSchemaV1<Input, Params>;
  watch(params: Params, name: string): Made;
}): Template<Input, Made> {
  const undotted = z
    .string()
    .check(z.regex(/^[^.]*$/, "must have no dot, which separates it from an instance's id"));
  orThrow(
    validate(
      z.strictObject({ name: undotted, params: standardSchema, watch: functionSchema() }),
      definition,
      "bad-runbook",
      "The template",
    ),
  );
  const definedAt = loadTime();
  return {
    name: orThrow(checkName(definition.name)),
    instance(id, given) {
      const name = orThrow(checkName(`${definition.name}.${id}`));
      const runbook = definition.watch(
        orThrow(validateStandard(definition.params, given, "bad-params", `The parameters of ${name}`)),
        name,
      );
      if (isRunbook(runbook)) return { ...runbook, name, definedAt };
      throw new WatchError(
        "bad-runbook",
        `The template ${definition.name} must give a runbook. Return defineWatch({ name, … }).`,
      );
    },
  };
}

export function isTemplate(value: unknown): value is Template {
  return z.object({ name: z.string(), instance: functionSchema() }).safeParse(value).success;
}
