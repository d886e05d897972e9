import type { Measured } from "@watch/core";
import { type Hide, hideIn } from "@watch/core/internal";
import * as z from "zod/mini";

export const valueStateSchema = z.object({
  kind: z.literal("value"),
  fingerprint: z.string(),
  text: z.string(),
  /** Whether `text` is JSON for a value that was not a string. */
  json: z.boolean(),
  exit: z.optional(z.number()),
  status: z.optional(z.number()),
  stderr: z.optional(z.string()),
  hiddenFailure: z.optional(z.literal(true)),
});
export type ValueState = z.infer<typeof valueStateSchema>;

/** The fingerprint of an item that its set does not list. */
export const ABSENT = "absent";

/** The fingerprint of a set's listing that could be read. */
export const LISTED = "listed";

export const inSetSchema = z.object({ check: z.string(), item: z.string() });

export const CANNOT_MEASURE = "cannot-measure";

/** What a check is in: a value, or cannot-measure, which is one state whatever its cause. */
export const stateSchema = z.discriminatedUnion("kind", [
  valueStateSchema,
  z.object({ kind: z.literal(CANNOT_MEASURE), fingerprint: z.literal(CANNOT_MEASURE), error: z.string() }),
]);
export type State = z.infer<typeof stateSchema>;

export function valueState({
  fingerprint,
  text,
  value,
  exit,
  status,
  stderr,
  hiddenFailure,
}: Measured): ValueState {
  return {
    kind: "value",
    fingerprint,
    text,
    json: typeof value !== "string",
    ...(exit !== undefined && { exit }),
    ...(status !== undefined && { status }),
    ...(stderr !== undefined && { stderr }),
    ...(hiddenFailure && { hiddenFailure }),
  };
}

export function cannotMeasure(error: string): State {
  return { kind: CANNOT_MEASURE, fingerprint: CANNOT_MEASURE, error };
}

export function textOf(state: State | null): string | null {
  return state?.kind === "value" ? state.text : null;
}

/** A state as it may be stored and shown. Its fingerprint stays, so a secret that changes is still a change. */
export function withoutSecrets<Kept extends State | null>(state: Kept, hide: Hide | undefined): Kept {
  if (!hide || state?.kind !== "value") return state;
  const { text, json, stderr } = state;
  const safe = json && /^["[{]/.test(text) ? hideInJson(text, hide) : json ? text : hide(text);
  return { ...state, text: safe, ...(stderr !== undefined && { stderr: hide(stderr) }) };
}

/** Most texts hold no secret, and one pass over the whole shows that without parsing. */
function hideInJson(text: string, hide: Hide): string {
  if (hide(text) === text) return text;
  return JSON.stringify(hideIn(JSON.parse(text), hide), null, text.includes("\n") ? 2 : 0);
}
