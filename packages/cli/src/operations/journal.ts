import { jsonOrNothing } from "@watch/core/internal";
import { JOURNAL } from "@watch/runtime/internal";
import * as z from "zod/mini";
import type { Project } from "./project.ts";

const text = z.string();
const maybe = z.optional(text);
const at = text.check(z.refine((time) => !Number.isNaN(Date.parse(time))));
const lines = z._default(z.array(text), []);
const note = <Name extends string, Shape extends z.core.$ZodShape>(event: Name, shape: Shape) =>
  z.object({ event: z.literal(event), at, ...shape });

const changeSchema = z.object({
  check: text,
  from: z.nullable(text),
  to: z.nullable(text),
  added: lines,
  removed: lines,
  more: z.optional(z.number()),
  error: maybe,
  note: maybe,
});

const wakeSchema = z.object({
  wake: z.literal(true),
  event: text,
  at,
  id: text,
  attempt: z._default(z.number(), 1),
  reason: maybe,
  quietUntil: maybe,
  changes: z._default(z.array(changeSchema), []),
});

const noteSchema = z.discriminatedUnion("event", [
  note("repeat", { check: text, state: z.nullable(text) }),
  note("held", { check: text, state: z.nullable(text) }),
  note("pass", { quiet: z.boolean() }),
  note("intervention", { action: text, subject: maybe, outcome: text, reason: maybe, by: maybe }),
  note("refused", { what: text, code: text, reason: text }),
  note("ping", { id: text, key: text, type: text, text }),
  note("delivered", { id: text, sink: text }),
  note("undelivered", { id: text, sink: text, reason: text }),
  note("gap", { from: text, to: text, missed: z.number() }),
  note("poll-failed", { check: text, error: text }),
  note("pass-failed", { id: text, error: text }),
  note("damaged", { document: text, reason: text }),
]);

const lineSchema = z.union([wakeSchema, noteSchema]);

export type JournaledWake = z.infer<typeof wakeSchema>;
export type JournaledNote = z.infer<typeof noteSchema>;

/** The journal from `since` on. A line that is torn, or of a kind that says nothing to a reader, is skipped. */
export async function* readJournal(
  { store }: Project,
  watch: string,
  since: number,
): AsyncGenerator<JournaledWake | JournaledNote> {
  for await (const stored of store.read(watch, JOURNAL)) {
    const line = lineSchema.safeParse(jsonOrNothing(stored)).data;
    if (line && Date.parse(line.at) >= since) yield line;
  }
}
