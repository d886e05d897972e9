import * as z from "zod/mini";
import { figureSchema } from "./figure.ts";
import type { Lab } from "./lab.ts";

export const outcomeSchema = z.object({
  figures: z.array(figureSchema),
  /** How many planted changes the contenders noticed. A row throws if they miss one. */
  noticed: z.int(),
  /** What could not be measured here, and why. */
  skipped: z.optional(z.array(z.string())),
});

export type Outcome = z.infer<typeof outcomeSchema>;

export interface Row {
  name: string;
  title: string;
  run(lab: Lab): Promise<Outcome>;
}

/** Fails the row unless every planted change was seen, and nothing else was. */
export function noticed(who: string, seen: number, planted: number): number {
  if (seen !== planted) throw new Error(`${who} reported ${seen} changes, and ${planted} were planted.`);
  return seen;
}
