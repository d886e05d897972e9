import * as z from "zod/mini";
import { jsonSchema, sameJson } from "../json.ts";

export const MAX_LINE_BYTES = 16 * 1024;
export const MAX_KEY_LENGTH = 200;

/** The source of a line that names none. A hand edit counts as the operator's too. */
export const OPERATOR = "operator";

const common = {
  /** Unique in the ledger. */
  key: z.string(),
  /** `"other"` for a line of no class, and `"unclassed"` for one typed under Standing with no known heading. */
  class: z.string(),
  text: z.string(),
  fields: z.record(z.string(), jsonSchema),
  /** The name of its kind, where a rule set has replaced the two usual ones. */
  kindName: z.optional(z.string()),
  /** Bullets that someone nested under it. They stay when the line is rewritten. */
  notes: z.optional(z.array(z.string())),
};

const standingLineSchema = z.object({
  kind: z.literal("standing"),
  ...common,
  /** An exempt line leaves, or is rewritten, only on its source's word. */
  exempt: z.boolean(),
  inWakePrompt: z.boolean(),
  source: z.optional(z.string()),
  /** The condition under which it binds. */
  while: z.optional(z.string()),
  /** The actions, or subjects, that it refuses. */
  forbids: z.array(z.string()),
  /** The commands that it refuses, as patterns of words. Absent when there are none. */
  commands: z.optional(z.array(z.string())),
  /** The operator's yes lets one call past it. */
  unless: z.optional(z.literal("approved")),
  /** The document behind it, with the hash of the version that the line was written from. */
  cites: z.optional(z.object({ path: z.string(), hash: z.optional(z.string()) })),
});

const situationalLineSchema = z.object({
  kind: z.literal("situational"),
  ...common,
  /** When it was last seen to be true. `null` only in a line typed by hand. */
  evidence: z.nullable(z.string()),
  /** How to check it again. It is a label, and is never run. `null` only in a line typed by hand. */
  rederive: z.nullable(z.string()),
});

const recordLineSchema = z.object({
  kind: z.literal("record"),
  ...common,
  evidence: z.nullable(z.string()),
});

export const lineSchema = z.discriminatedUnion("kind", [
  standingLineSchema,
  situationalLineSchema,
  recordLineSchema,
]);

/** What stays true without being measured again. */
export type StandingLine = z.infer<typeof standingLineSchema>;
/** A hint with a time, which a pass re-derives before acting on it. */
export type SituationalLine = z.infer<typeof situationalLineSchema>;
/** What one pass met, did and learned. */
export type RecordLine = z.infer<typeof recordLineSchema>;
export type Line = z.infer<typeof lineSchema>;

const KEY = new RegExp(`^[^\\s\`\\p{C}]{1,${MAX_KEY_LENGTH}}$`, "u");

export function isKey(text: string): boolean {
  return KEY.test(text);
}

export function isExempt(line: Line): line is StandingLine {
  return line.kind === "standing" && line.exempt;
}

/** A line that shares nothing with the one given, so that changing it changes no ledger. */
export function copyLine(line: Line): Line {
  // Each pass copies every line, and `structuredClone` is slow, so it is kept for the fields that need it.
  const flat = Object.values(line.fields).every((value) => typeof value !== "object");
  const copy = { ...line, fields: flat ? { ...line.fields } : structuredClone(line.fields) };
  if (copy.notes) copy.notes = [...copy.notes];
  if (copy.kind !== "standing") return copy;
  copy.forbids = [...copy.forbids];
  if (copy.commands) copy.commands = [...copy.commands];
  if (copy.cites) copy.cites = { ...copy.cites };
  return copy;
}

export function evidenceOf(line: Line): string | null {
  return line.kind === "standing" ? null : line.evidence;
}

/** Whether two lines state the same fact, however and whenever each was seen. */
export function sameFact(a: Line, b: Line): boolean {
  const unseen = { evidence: undefined, rederive: undefined, notes: undefined };
  return sameJson({ ...a, ...unseen }, { ...b, ...unseen });
}

/** A short, stable tag for a text (FNV-1a). It tells texts apart in a key, and proves nothing. */
export function tag(text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(36).padStart(7, "0");
}

/** A valid key for a line that the runtime writes itself, whatever characters `name` has. */
export function ownKey(prefix: "board" | "ping" | "intervention" | "pass", name: string): string {
  const key = `${prefix}:${name}`;
  if (isKey(key)) return key;
  return `${key
    .replace(/[\s`\p{C}]+/gu, "-")
    .slice(0, 100)
    .replace(/\p{Cs}/u, "")}~${tag(name)}`;
}
