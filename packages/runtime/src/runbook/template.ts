import type { StandardSchemaV1 } from "@standard-schema/spec";
import { orThrow, WatchError } from "@watch/core";
import {
  functionSchema,
  stableJson,
  standardSchema,
  toResult,
  validate,
  validateStandard,
} from "@watch/core/internal";
import type { Result } from "neverthrow";
import * as z from "zod/mini";
import { armWatch } from "../arming.ts";
import type { StoreOptions } from "../running/run.ts";
import { readVersioned } from "../store/json-document.ts";
import { checkName, INSTANCE } from "../store/names.ts";
import { revise } from "../store/revise.ts";
import type { Store } from "../store/store.ts";
import { isRunbook } from "./define-watch.ts";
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
    .check(z.regex(/^[^.]*$/, "must have no dot, which parts it from an instance's id"));
  orThrow(
    validate(
      z.strictObject({ name: undotted, params: standardSchema, watch: functionSchema() }),
      definition,
      "bad-runbook",
      "The template",
    ),
  );
  return {
    name: orThrow(checkName(definition.name)),
    instance(id, given) {
      const name = orThrow(checkName(`${definition.name}.${id}`));
      const runbook = definition.watch(
        orThrow(validateStandard(definition.params, given, "bad-params", `The parameters of ${name}`)),
        name,
      );
      if (isRunbook(runbook)) return { ...runbook, name };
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

const FORMAT = 1;
const instanceSchema = z.object({ format: z.literal(FORMAT), params: z.unknown() });

/** Stores an instance's parameters, and arms it. They are kept as JSON, so they must hold no secret. `disarmWatch` removes it. */
export function addInstance<Params>(
  template: Template<Params>,
  id: string,
  params: NoInfer<Params>,
  options: StoreOptions,
): Promise<Result<string, WatchError>> {
  return toResult(async () => {
    const text = orThrow(stableJson({ format: FORMAT, params }));
    const runbook = template.instance(id, JSON.parse(text).params);
    const { store } = options;
    await revise({ store, watch: runbook.name }, async () => {
      const old = await store.load(runbook.name, INSTANCE);
      return { result: undefined, writes: [{ document: INSTANCE, text, version: old?.version }] };
    });
    orThrow(await armWatch(runbook, options));
    return runbook.name;
  });
}

/** The runbook of a watch, or `undefined` if none of these defines it. */
export async function runbookFor(
  watch: string,
  known: readonly (Runbook | Template)[],
  store: Store,
): Promise<Runbook | undefined> {
  const plain = known.find((one): one is Runbook => !("instance" in one) && one.name === watch);
  const template = known.find(
    (one): one is Template => "instance" in one && watch.startsWith(`${one.name}.`),
  );
  if (plain || !template) return plain;

  const stored = await store.load(watch, INSTANCE);
  if (!stored)
    throw new WatchError(
      "unknown-watch",
      `${watch} has no parameters. Add it as an instance of ${template.name}.`,
    );
  const where = store.locate?.(watch, INSTANCE) ?? `${INSTANCE} of ${watch}`;
  const { params } = readVersioned(
    stored.text,
    { schema: instanceSchema, format: FORMAT, where },
    "Repair it, or add the instance again.",
  );
  return template.instance(watch.slice(template.name.length + 1), params);
}
