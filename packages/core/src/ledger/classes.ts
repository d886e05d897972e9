import type { StandardSchemaV1 } from "@standard-schema/spec";
import { ok, type Result } from "neverthrow";
import * as z from "zod/mini";
import type { WatchError } from "../error.ts";
import { type Json, own } from "../json.ts";
import { validateStandard } from "../validate.ts";

export type Fields = Record<string, Json>;

/** One class of line, with every default filled in. */
export interface LineClass {
  readonly name: string;
  readonly heading: string;
  readonly kind: "standing" | "situational" | "record";
  readonly kindName?: string | undefined;
  readonly exempt: boolean;
  readonly inWakePrompt: boolean;
  readonly fields?: StandardSchemaV1 | undefined;
  readonly rederive?: string | undefined;
  readonly recognise?: ((line: { key: string; text: string; fields: unknown }) => boolean) | undefined;
  readonly forbids?:
    | ((line: { key: string; text: string; fields: unknown }) => readonly string[])
    | undefined;
}

export const OTHER = "other";
export const UNCLASSED = "unclassed";

const plain = { exempt: false, inWakePrompt: false };

export const BUILT_IN_CLASSES: readonly LineClass[] = [
  { name: "prohibition", heading: "Prohibitions", kind: "standing", exempt: true, inWakePrompt: true },
  { name: "trap", heading: "Traps", kind: "standing", exempt: true, inWakePrompt: false },
  { name: "mechanism", heading: "Mechanisms", kind: "standing", ...plain },
  { name: "directive", heading: "Directives", kind: "standing", ...plain },
  { name: "board", heading: "Board", kind: "situational", ...plain },
  { name: "intervention", heading: "Interventions", kind: "situational", ...plain },
  { name: "ping", heading: "Recent pings", kind: "situational", ...plain },
  { name: "quiet-streak", heading: "Quiet streak", kind: "situational", ...plain },
];

/** A pass record's text is the condition that the pass met. */
export const PASS_CLASS: LineClass = {
  name: "pass",
  heading: "Pass records",
  kind: "record",
  fields: z.object({
    did: z.string("say what was done"),
    meant: z.string("say what it turned out to mean for the watched system"),
    lesson: z.optional(z.enum(["system", "agent"], 'must be "system" or "agent"')),
  }),
  ...plain,
};

/** Where a kind keeps its lines of no class. */
export function otherClass(kind: LineClass["kind"], kindName?: string): LineClass {
  return { name: OTHER, heading: "Other", kind, kindName, ...plain };
}

export function isBuiltIn(name: string): boolean {
  return name === OTHER || name === PASS_CLASS.name || BUILT_IN_CLASSES.some((known) => known.name === name);
}

/** "legal-hold" is headed "Legal hold". */
export function headingFor(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("-", " ");
}

/**
 * Checks a line's fields against its class, and gives them as the class's schema reads them.
 * A typed `2024` may be meant as text, so a field that the schema rejects is offered again as text.
 */
export function classFields(
  { name, fields: schema }: LineClass,
  fields: Fields,
): Result<unknown, WatchError> {
  if (!schema) return ok(fields);
  const check = (offered: Fields) =>
    validateStandard(schema, offered, "bad-fields", `The fields of a ${name} line`);
  return check(fields).orElse((error) => {
    const first = schema["~standard"].validate(fields);
    const rejected = first instanceof Promise ? [] : (first.issues ?? []);
    const asText = { ...fields };
    for (const { path: [step] = [] } of rejected) {
      const field = String(typeof step === "object" ? step.key : step);
      const value = own(fields, field);
      if (typeof value === "number" || typeof value === "boolean") asText[field] = String(value);
    }
    return check(asText).mapErr(() => error);
  });
}
