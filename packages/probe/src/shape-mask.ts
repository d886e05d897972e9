import { orThrow } from "@watch/core";
import { stableJson } from "@watch/core/internal";
import * as z from "zod/mini";
import { SIMPLIFY_PATTERN, timeLimited } from "./time-limit.ts";

/** Finding one match is linear, but finding every one can take the square of that. Below this length it is still quick. */
const SHORT = 2048;

/** A pattern whose time grows in step with the text, so that it cannot hang. */
export interface LinearPattern {
  readonly source: string;
  /** Whether it matches anywhere in the text. */
  test(text: string): boolean;
  /** Replaces every match that is not empty. The replacement is literal: `$1` is not a group. */
  replaceAll(text: string, replacement: string): string;
}

/** What to ignore. A match becomes `<masked>`, unless the mask has a `replacement` of its own. */
export type Mask = RegExp | (LinearPattern & { readonly replacement?: string });

export const MASKED = "<masked>";

const maskSchema = z.custom<Mask>(
  (mask) =>
    mask instanceof RegExp || (typeof mask === "object" && typeof Object(mask).replaceAll === "function"),
  "expected a regular expression, such as /\\d+ms/, or a ready-made mask, such as masks.times",
);

/** One pattern or a list, read as a list of patterns that each find every match. */
export const masksSchema = z.pipe(
  z.transform((masks): unknown[] => (Array.isArray(masks) ? masks : [masks])),
  z.array(
    z.pipe(
      maskSchema,
      z.transform((mask: Mask) =>
        mask instanceof RegExp ? new RegExp(mask, `${mask.flags.replace(/[gy]/g, "")}g`) : mask,
      ),
    ),
  ),
);

/** A copy of a text or a structure with every match masked. Throws if the patterns take too long. */
export function applyMasks(state: unknown, masks: readonly Mask[]): unknown {
  const maskText = (text: string) => masks.reduce(applyMask, text);
  const walk = (value: unknown): unknown => {
    if (typeof value === "string") return maskText(value);
    if (typeof value !== "object" || value === null || value instanceof Date) return value;
    if (Array.isArray(value)) return value.map(walk);
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, walk(item)]));
  };
  // The walk would flatten a Map, and never leave a cycle.
  const { length } = typeof state === "string" ? state : orThrow(stableJson(state));
  if (length < SHORT && !masks.some((mask) => mask instanceof RegExp)) return walk(state);
  return timeLimited({ what: "A mask", fix: SIMPLIFY_PATTERN, length }, () => walk(state));
}

function applyMask(text: string, mask: Mask): string {
  if (mask instanceof RegExp) return text.replace(mask, (found) => found && MASKED);
  return mask.replaceAll(text, mask.replacement ?? MASKED);
}
