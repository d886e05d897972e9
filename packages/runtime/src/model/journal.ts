import { clip, formatTime, jsonOrNothing, jsonSchema } from "@watch/core/internal";
import type { Message } from "@watch/ping";
import { messageShape } from "@watch/ping/internal";
import type { Change, QuietEvent } from "@watch/probe";
import * as z from "zod/mini";
import type { InterventionResult, RefusalCode } from "./intervention.ts";
import { type Reason, reasonSchema } from "./reason.ts";

/** One attempt at one wake. It carries the fields of the first of its `reasons`. */
export type Wake = Reason & {
  wake: true;
  watch: string;
  at: string;
  /** The same on every attempt. */
  id: string;
  attempt: number;
  reasons: Reason[];
  /** A hint: what had moved when the attempt began. */
  changes: Change[];
};

/** What the runtime did, other than wake. */
export type Note =
  | { event: "armed" }
  /** Polls were missed, as when the machine slept or the watch was not running. */
  | { event: "gap"; from: string; to: string; missed: number }
  | {
      event: "intervention";
      action: string;
      subject?: string | undefined;
      outcome: "began" | InterventionResult["outcome"];
      reason?: string | undefined;
      /** What refused it. */
      code?: RefusalCode;
      by?: string;
      /** The ask that it awaits, or that was declined. */
      ping?: string;
      /** The ask whose yes let it begin. */
      approval?: string;
    }
  /** A pass finished. It has the `id` of its wake, if it had one, and the ids of the `pings` that it sent. */
  | { event: "pass"; quiet: boolean; id?: string; pings?: string[] }
  | { event: "pass-failed"; id: string; attempt: number; error: string; retryAt: string }
  /** Something that `act` asked for was not done. */
  | { event: "refused"; what: string; code: string; reason: string }
  | { event: "warning"; what: string; reason: string }
  /** `during` is the wake that an agent was handling when it sent the ping. */
  | { event: "ping"; id: string; key: string; type: Message["type"]; text: string; during?: string }
  | { event: "delivered"; id: string; sink: string }
  | { event: "undelivered"; id: string; sink: string; reason: string; final: boolean }
  | { event: "damaged"; document: string; reason: string };

/** A line of a watch's journal. */
export type JournalLine = Wake | ((QuietEvent | (Note & { wake: false; at: string })) & { watch: string });

// The types above are frozen as they are written, so they are not inferred. The compiler holds the schema
// to them both ways: in `parseJournalLine` for what is read, and in `serialise` for what is written.

const text = z.string();
const time = text.check(z.refine((written) => !Number.isNaN(Date.parse(written))));
const event = <Name extends string, Shape extends z.core.$ZodShape>(name: Name, shape: Shape) =>
  z.object({ event: z.literal(name), ...shape });

const noteSchema = z.discriminatedUnion("event", [
  event("armed", {}),
  event("gap", { from: time, to: time, missed: z.number() }),
  event("intervention", {
    action: text,
    subject: z.optional(text),
    outcome: z.enum(["began", "done", "failed", "refused", "already-done", "unknown-outcome"]),
    reason: z.optional(text),
    code: z.exactOptional(
      z.enum([
        "prohibition",
        "one-way-door",
        "not-wedged",
        "limit",
        "pass-over",
        "damaged-ledger",
        "unknown-action",
        "awaiting-approval",
        "declined",
      ]),
    ),
    by: z.exactOptional(text),
    ping: z.exactOptional(text),
    approval: z.exactOptional(text),
  }),
  event("pass", { quiet: z.boolean(), id: z.exactOptional(text), pings: z.exactOptional(z.array(text)) }),
  event("pass-failed", { id: text, attempt: z.number(), error: text, retryAt: text }),
  event("refused", { what: text, code: text, reason: text }),
  event("warning", { what: text, reason: text }),
  event("ping", { id: text, key: text, type: messageShape.shape.type, text, during: z.exactOptional(text) }),
  event("delivered", { id: text, sink: text }),
  event("undelivered", { id: text, sink: text, reason: text, final: z.boolean() }),
  event("damaged", { document: text, reason: text }),
]);

const state = z.nullable(text);
/** A report needs neither of these, so a line that lacks them is still read. */
const seen = z._default(z.number(), 1);
const until = z._default(text, "");

const quietEventSchema = z.discriminatedUnion("event", [
  event("baseline", { check: text, state }),
  event("repeat", { check: text, state, seen, until }),
  event("held", { check: text, state, until }),
  event("poll-failed", { check: text, error: text }),
]);

const changeSchema = z.object({
  check: text,
  item: z.exactOptional(text),
  from: state,
  to: state,
  added: z.array(text),
  removed: z.array(text),
  more: z.exactOptional(z.number()),
  error: z.exactOptional(text),
  note: z.exactOptional(text),
  healthy: z.exactOptional(z.boolean()),
  paths: z.exactOptional(
    z.array(z.object({ path: text, from: z.exactOptional(jsonSchema), to: z.exactOptional(jsonSchema) })),
  ),
  morePaths: z.exactOptional(z.number()),
  excerpt: z.exactOptional(z.object({ from: text, to: text })),
  folded: z.exactOptional(z.array(z.object({ line: text, count: z.number() }))),
  stderr: z.exactOptional(text),
});

const wakeSchema = z.object({
  wake: z.literal(true),
  at: time,
  id: text,
  attempt: z._default(z.number(), 1),
  reasons: z._default(z.array(reasonSchema), []),
  changes: z._default(z.array(changeSchema), []),
});

const lineSchema = z.union([
  z.intersection(reasonSchema, wakeSchema),
  z.intersection(
    z.union([noteSchema, quietEventSchema]),
    z.object({ wake: z._default(z.literal(false), false), at: time }),
  ),
]);

/** Gives `undefined` for a line that a crash tore, or of a kind that only a later version writes. */
export function parseJournalLine(stored: string, watch: string): JournalLine | undefined {
  const line = lineSchema.safeParse(jsonOrNothing(stored)).data;
  return line && { ...line, watch };
}

/** What a decision has to say for the journal. */
export type Entry = Wake | QuietEvent | Note;

export function stamp(entry: Entry, watch: string, now: number): JournalLine {
  if (!("wake" in entry))
    return Object.assign({ event: entry.event, wake: false as const, watch, at: formatTime(now) }, entry);
  return Object.assign({ event: entry.event, wake: entry.wake, watch }, entry);
}

const MAX_STORED_TEXT = 2000;

/** A state can be 16 MiB. The journal keeps the start of it. */
export function serialise(line: JournalLine): string {
  return JSON.stringify(line satisfies z.input<typeof lineSchema>, (_, value) =>
    typeof value === "string" ? clip(value, MAX_STORED_TEXT) : value,
  );
}
