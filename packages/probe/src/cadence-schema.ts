import * as z from "zod/mini";

/** This has a file of its own, so that reading stored state does not load the cron library. */
export const cadenceSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("interval"), ms: z.number() }),
  z.object({ kind: z.literal("cron"), cron: z.string(), zone: z.string() }),
  z.object({ kind: z.literal("trigger"), name: z.string() }),
]);
export type Cadence = z.infer<typeof cadenceSchema>;
