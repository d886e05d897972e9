import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { inert as inertLine } from "@watch/runtime/internal";
import type * as z from "zod/mini";
import type { ObjectSchema } from "./json-schema.ts";

/** A tool in a form that fits any framework. */
export interface Tool {
  /** At most 64 letters, digits, dashes and underscores. */
  name: string;
  description: string;
  /** It checks the input and leaves it as it is, so a framework may validate before `execute` or not. */
  inputSchema: StandardSchemaV1 & StandardJSONSchemaV1;
  /** It has no references and no optional or unlisted property, as strict hosts require. `null` leaves a value out. */
  jsonSchema: ObjectSchema;
  /** Gives the text for the model. It never rejects: a refusal or wrong input gives what to do instead. */
  execute(input: unknown): Promise<string>;
}

/** What is particular to one tool. */
export interface ToolDefinition<Input = unknown> {
  name: string;
  description: string;
  schema: z.ZodMiniType<Input>;
  /** The JSON Schema to show, where `schema` cannot give it. */
  shown?: unknown;
  /** How many calls of it may take effect in one pass. */
  most?: number;
  run(input: Input): Reply | Promise<Reply>;
}

export interface Reply {
  done: boolean;
  text: string;
}

/** Ties `run` to the type of `schema`. */
export const defineTool = <Input>(definition: ToolDefinition<Input>): ToolDefinition => definition;

const MAX_TEXT = 1500;

export const inert = (text: string) => inertLine(text, MAX_TEXT);

/** Marks text from the watched system as the brief does. */
export const fence = (text: string) => `<data>${inert(text)}</data>`;

export const done = (...sentences: string[]): Reply => ({ done: true, text: inert(sentences.join(" ")) });

export const refused = (...sentences: string[]): Reply => ({
  done: false,
  text: `Refused: ${inert(sentences.join(" "))}`,
});
