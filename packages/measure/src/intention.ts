import type { Instant, WatchError } from "@watch/core";
import { fail, formatTime } from "@watch/core/internal";
import { ok, type Result } from "neverthrow";
import * as z from "zod/mini";
import { FIVE } from "./five.ts";

const restShape = z.object({ by: z.array(z.string()), at: z.nullable(z.string()) });
/** Who has asked for an intention or a threshold to rest (be switched off), and when it did. Nothing is ever deleted. */
export type Rest = z.infer<typeof restShape>;
export const restSchema: z.ZodMiniType<Rest> = restShape;

/** A lasting goal that is responsible for thresholds when they turn red. */
export interface Intention {
  name: string;
  /** The metrics whose red thresholds it is responsible for. With none, it takes those that no other intention names. */
  metrics?: readonly string[] | undefined;
  builtIn?: boolean | undefined;
  rest?: Rest | undefined;
}

export const BUILT_IN_INTENTIONS: readonly Intention[] = [
  { name: "operating-state", metrics: FIVE, builtIn: true },
  { name: "resiliency", builtIn: true },
];

export function isRested({ rest }: { rest?: Rest | undefined }): boolean {
  return Boolean(rest?.at);
}

/**
 * The intentions responsible for a metric's red threshold. A rested one is skipped, leaving those that name no
 * metric.
 */
export function ownersOfRed(intentions: readonly Intention[], metric: string): Intention[] {
  const awake = intentions.filter((intention) => !isRested(intention));
  const naming = awake.filter(({ metrics }) => metrics?.includes(metric));
  return naming.length > 0 ? naming : awake.filter(({ metrics }) => !metrics?.length);
}

/** Records one party's request to rest an intention or a threshold. A built-in intention needs requests from two. */
export function askToRest(
  { name, builtIn, rest }: Pick<Intention, "name" | "builtIn" | "rest">,
  by: string,
  now: Instant,
): Result<Rest, WatchError> {
  const party = by.trim();
  if (party === "") return fail("no-party", `Say who asks for ${name} to rest.`);
  if (rest?.at) return ok(rest);
  if (rest?.by.some((earlier) => earlier.toLowerCase() === party.toLowerCase())) {
    return fail(
      "same-party",
      `${party} has asked already. ${name} is built in, so a second party must agree.`,
    );
  }
  const parties = [...(rest?.by ?? []), party];
  return ok({ by: parties, at: parties.length >= (builtIn ? 2 : 1) ? formatTime(now) : null });
}
