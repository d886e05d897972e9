import * as z from "zod/mini";
import { figureSchema } from "./figure.ts";

export const outcomeSchema = z.object({
  figures: z.array(figureSchema),
  /** How many planted changes the contenders noticed. A row throws if they miss one. */
  noticed: z.int(),
  /** What could not be measured here, and why. */
  skipped: z.optional(z.array(z.string())),
});

export type Outcome = z.infer<typeof outcomeSchema>;

/** An outcome as it is saved, with its row and the machine that gave it. */
export const resultSchema = z.extend(outcomeSchema, {
  name: z.string(),
  title: z.string(),
  setting: z.string(),
});

export type Result = z.infer<typeof resultSchema>;
