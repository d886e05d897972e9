import * as z from "zod/mini";

const event = <Name extends string, Shape extends z.core.$ZodShape>(name: Name, shape: Shape) =>
  z.object({ event: z.literal(name), ...shape });

/** Why a pass acts, the most pressing first. A wake line is named after the first of its reasons. */
export const reasonSchema = z.discriminatedUnion("event", [
  event("gone", { reason: z.string() }),
  event("done", { reason: z.string() }),
  event("ended", { reason: z.string() }),
  event("change", { quietUntil: z.optional(z.string()) }),
  event("start", { reason: z.string() }),
  event("heartbeat", {}),
]);
export type Reason = z.infer<typeof reasonSchema>;

const ORDER: readonly string[] = reasonSchema.def.options.flatMap((option) => option.shape.event.def.values);

/** Joins reasons, without repeats, the most pressing first. */
export function joinReasons(...lists: readonly (readonly Reason[])[]): Reason[] {
  const identity = (reason: Reason) => (reason.event === "change" ? reason.event : JSON.stringify(reason));
  const distinct = new Map(lists.flat().map((reason) => [identity(reason), reason]));
  return [...distinct.values()].sort((a, b) => ORDER.indexOf(a.event) - ORDER.indexOf(b.event));
}

export function isFinal(reason: Reason): reason is Extract<Reason, { event: "done" | "ended" | "gone" }> {
  return reason.event === "done" || reason.event === "ended" || reason.event === "gone";
}
