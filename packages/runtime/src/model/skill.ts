import type { BuiltInClasses } from "@watch/core";
import * as z from "zod/mini";
import type { Checks } from "./board.ts";

/** What `defineSkill` gives: a reusable part of a runbook, for another to name in `extends`. */
export interface Skill<
  Given extends Checks = Checks,
  Classes = unknown,
  Condition extends string = string,
  Calls = unknown,
> {
  readonly name: string;
  readonly description?: string | undefined;
  /** Only a type. */
  readonly "~types"?: { checks: Given; classes: Classes; condition: Condition; calls: Calls };
  /** @internal */ readonly extends: readonly Skill[];
  /** @internal Its part of a runbook, as it was written. */
  readonly parts: Readonly<Record<string, unknown>>;
}

const skillShape = z.object({
  name: z.string(),
  extends: z.array(z.unknown()),
  parts: z.record(z.string(), z.unknown()),
});

/** Goes by shape, because a skill's package may have its own copy of this one. */
export function isSkill(value: unknown): value is Skill {
  return skillShape.safeParse(value).success;
}

type TypesOf<One> = One extends Skill ? NonNullable<One["~types"]> : never;

/** What a list of skills adds to the types of whatever extends it. */
export type Inherited<Skills> = Skills extends readonly [infer First, ...infer Rest]
  ? {
      checks: TypesOf<First>["checks"] & Inherited<Rest>["checks"];
      classes: TypesOf<First>["classes"] & Inherited<Rest>["classes"];
      condition: TypesOf<First>["condition"] | Inherited<Rest>["condition"];
      calls: TypesOf<First>["calls"] | Inherited<Rest>["calls"];
    }
  : { checks: Record<never, never>; classes: BuiltInClasses; condition: never; calls: never };
