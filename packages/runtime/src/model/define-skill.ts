import type { StandardSchemaV1 } from "@standard-schema/spec";
import { type BuiltInClasses, orThrow, WatchError } from "@watch/core";
import { functionSchema, quote, standardSchema, validate, validateStandard } from "@watch/core/internal";
import * as z from "zod/mini";
import type { CallsOf } from "./action.ts";
import type { Checks } from "./board.ts";
import { compose } from "./compose.ts";
import { definitionSchema } from "./define-watch.ts";
import { checkName } from "./names.ts";
import type { WatchDefinition } from "./runbook.ts";
import { type Inherited, isSkill, type Skill } from "./skill.ts";

/** A skill that takes parameters. Call it with them, and extend what it gives. */
export interface SkillTemplate<Params = unknown, Made extends Skill = Skill> {
  (params: Params): Made;
  readonly name: string;
}

/**
 * A skill that takes parameters. It gives a function of them, and parameters that do not fit throw.
 *
 * @example
 * const keep = defineSkill({
 *   name: "keep",
 *   params: z.object({ folder: z.string() }),
 *   skill: ({ folder }, name) => defineSkill({ name, procedure: `Leave ${folder} alone.` }),
 * });
 */
export function defineSkill<Input, Params, Made extends Skill>(definition: {
  name: string;
  params: StandardSchemaV1<Input, Params>;
  skill(params: Params, name: string): Made;
}): SkillTemplate<Input, Made>;
/**
 * Any part of a runbook, for others to extend. A wrong one throws here, when its module loads.
 *
 * @example
 * export default defineSkill({
 *   name: "release-safety",
 *   standing: [{ class: "prohibition", key: "no-force", text: "Never force-push.", commands: ["git push --force"] }],
 *   bounds: { wakeCost: "10m" },
 * });
 */
export function defineSkill<
  Given extends Checks = Record<never, never>,
  Classes = BuiltInClasses,
  Condition extends string = never,
  Memo = undefined,
  Deps = unknown,
  Name extends string = never,
  const Subjects = unknown,
  Schemas = unknown,
  const Skills extends readonly Skill[] = readonly Skill[],
>(
  definition: WatchDefinition<Given, Classes, Condition, Memo, Deps, Name, Subjects, Schemas, Skills>,
): Skill<
  Given & Inherited<Skills>["checks"],
  Classes & Inherited<Skills>["classes"],
  Condition | Inherited<Skills>["condition"],
  CallsOf<Name, Subjects, Schemas> | Inherited<Skills>["calls"]
>;
export function defineSkill(definition: object): Skill | SkillTemplate {
  const named = orThrow(
    validate(z.looseObject({ name: z.string() }), definition, "bad-runbook", "The skill"),
  );
  const name = orThrow(checkName(named.name));
  const what = `The skill ${quote(name)}`;
  if ("params" in named || "skill" in named) return withParams(name, named, what);

  const { description, extends: extended = [] } = orThrow(
    validate(definitionSchema, named, "bad-runbook", what),
  );
  const { extends: _, ...parts } = named;
  // Joined now and thrown away, so that a clash is found by the skill's author and not by its users.
  compose(parts, extended, `the skill ${quote(name)}`);
  return { name, description, extends: extended.filter(isSkill), parts };
}

const withParamsSchema = z.strictObject({
  name: z.string(),
  params: standardSchema,
  skill: functionSchema<(params: unknown, name: string) => unknown>(),
});

function withParams(name: string, definition: object, what: string): SkillTemplate {
  const { params, skill } = orThrow(validate(withParamsSchema, definition, "bad-runbook", what));
  const make = (given: unknown) => {
    const made = skill(
      orThrow(validateStandard(params, given, "bad-params", `The parameters of ${name}`)),
      name,
    );
    if (isSkill(made)) return made;
    throw new WatchError("bad-runbook", `${what} must give a skill. Return defineSkill({ name, … }).`);
  };
  return Object.defineProperty(make, "name", { value: name });
}
