import { answerSchema } from "@watch/ping/internal";
import * as z from "zod/mini";

const event = <Name extends string, Shape extends z.core.$ZodShape>(name: Name, shape: Shape) =>
  z.object({ event: z.literal(name), reason: z.optional(z.string()), ...shape });

const quietUntil = z.optional(z.string());

/** An intervention that has run, and whose effect on the board is awaited. */
export const actedSchema = z.object({
  action: z.string(),
  subject: z.optional(z.string()),
  outcome: z.enum(["done", "failed"]),
  /** What it was done about, while no pass record says so yet. */
  condition: z.optional(z.string()),
});

/** Why a pass acts, the most pressing first. `reason` says it in words. A wake line is named after its first. */
export const reasonSchema = z.discriminatedUnion("event", [
  event("gone", {}),
  event("done", {}),
  event("ended", {}),
  event("outcome", { interventions: z.array(actedSchema), quietUntil }),
  event("change", { quietUntil }),
  event("start", {}),
  event("answer", { answer: answerSchema }),
  event("condition", { condition: z.string(), holds: z.nullable(z.boolean()) }),
  event("lifted", { key: z.string() }),
  event("document", { path: z.string() }),
  event("dispatch", { dispatch: z.string(), verdict: z.enum(["silent", "wedged", "finished"]) }),
  event("follow-up", { note: z.optional(z.string()) }),
  event("schedule", { schedule: z.string(), missed: z.int() }),
  event("paced", {}),
  event("heartbeat", {}),
]);
export type Reason = z.infer<typeof reasonSchema>;

const ORDER: readonly string[] = reasonSchema.def.options.flatMap((option) => option.shape.event.def.values);

/** Joins reasons, the most pressing first. Of two about the same thing, the later stands. */
export function joinReasons(...lists: readonly (readonly Reason[])[]): Reason[] {
  const distinct = new Map(lists.flat().map((reason) => [`${reason.event} ${subjectOf(reason)}`, reason]));
  return [...distinct.values()].sort((a, b) => ORDER.indexOf(a.event) - ORDER.indexOf(b.event));
}

function subjectOf(reason: Reason): string {
  switch (reason.event) {
    case "answer":
      return reason.answer.ping;
    case "condition":
      return reason.condition;
    case "lifted":
      return reason.key;
    case "document":
      return reason.path;
    case "dispatch":
      return reason.dispatch;
    case "follow-up":
      return reason.note ?? "";
    case "schedule":
      return reason.schedule;
    default:
      return "";
  }
}

export function isFinal(reason: Reason): reason is Extract<Reason, { event: "done" | "ended" | "gone" }> {
  return reason.event === "done" || reason.event === "ended" || reason.event === "gone";
}
