import type { StandardSchemaV1 } from "@standard-schema/spec";
import { functionSchema, own } from "@watch/core/internal";
import * as z from "zod/mini";

/** Strict hosts take a small part of JSON Schema. This writes any schema in that part, and reads back what a model sends for it. */

type Schema = Record<string, unknown>;

export type ObjectSchema = {
  type: "object";
  properties: Record<string, Schema>;
  required: string[];
  additionalProperties: false;
};

interface Strict<Written = Schema> {
  schema: Written;
  /** Turns a value that fits `schema` into one that fits the original. Any other is left for validation to name. */
  read(value: unknown): unknown;
}

const SCALARS: unknown[] = ["string", "number", "integer", "boolean", "null"];
/** Hosts differ on these, so they are said in the description. */
const HINTS = /^(min|max|exclusive|multipleOf|pattern|format|default)/;
/** It ends a schema that refers to itself. */
const MAX_DEPTH = 8;

const isObject = (value: unknown): value is Schema =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const describable = z.object({
  jsonSchema: z.object({ input: functionSchema<(options: object) => unknown>() }),
});

/** The JSON Schema of what a schema takes. It is empty, and so takes anything, where the library cannot say. */
export function jsonSchemaOf(schema: StandardSchemaV1): unknown {
  const target = "draft-07";
  if (schema instanceof z.core.$ZodType)
    return z.toJSONSchema(schema, { target, io: "input", unrepresentable: "any" });
  try {
    return describable.safeParse(schema["~standard"]).data?.jsonSchema.input({ target }) ?? {};
  } catch {
    // The standard has a library throw for a schema that it cannot convert.
    return {};
  }
}

/** Replaces each reference by its target. One that leads back to itself takes anything. */
export function inlined(root: unknown): unknown {
  const visit = (node: unknown, within: readonly string[]): unknown => {
    if (Array.isArray(node)) return node.map((item) => visit(item, within));
    if (!isObject(node)) return node;
    const { $ref, $defs, definitions, $schema, ...rest } = node;
    if (typeof $ref !== "string") {
      const entries = Object.entries(rest).map(([key, value]) => [
        key,
        // A property may be called "definitions" too.
        key === "properties" && isObject(value)
          ? mapValues(value, (one) => visit(one, within))
          : visit(value, within),
      ]);
      return Object.fromEntries(entries);
    }
    if (within.includes($ref) || within.length > MAX_DEPTH) return rest;
    const steps = $ref.split("/").slice(1);
    const target = steps.reduce((at, step) => (isObject(at) ? own(at, step) : undefined), root);
    return visit({ ...(isObject(target) && target), ...rest }, [...within, $ref]);
  };
  return visit(root, ["#"]);
}

function mapValues<From, To>(record: Record<string, From>, map: (value: From, key: string) => To) {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));
}

/** Every property is required, so an optional one takes `null` for "left out". */
export function strictObject(node: unknown): Strict<ObjectSchema> {
  const { properties, required } = isObject(node) ? node : {};
  const fields = mapValues(isObject(properties) ? properties : {}, (property, key) => {
    const { schema, read } = strict(property);
    const needed = Array.isArray(required) && required.includes(key);
    const nullable = optionsOf(schema).some(({ type }) => type === "null");
    const nullOmits = !needed && !nullable;
    return { schema: nullOmits ? orNull(schema) : schema, read, nullOmits };
  });
  return {
    schema: {
      type: "object",
      properties: mapValues(fields, ({ schema }) => schema),
      required: Object.keys(fields),
      additionalProperties: false,
    },
    read(value) {
      if (!isObject(value)) return value;
      const given = Object.entries(value).filter(
        ([key, one]) => one !== null || !own(fields, key)?.nullOmits,
      );
      return mapValues(Object.fromEntries(given), (one, key) => own(fields, key)?.read(one) ?? one);
    },
  };
}

function strict(given: unknown): Strict {
  const node = isObject(given) ? given : {};
  const hints = Object.keys(node).flatMap((key) =>
    HINTS.test(key) ? `${key}: ${JSON.stringify(node[key])}` : [],
  );
  const { schema, read } = shapeOf(node) ?? asJsonText(node);
  const description = [node.description, hints.length > 0 && `(${hints.join(", ")})`, schema.description]
    .filter(Boolean)
    .join(" ");
  return { schema: { ...schema, ...(description && { description }) }, read };
}

function shapeOf(node: Schema): Strict | undefined {
  const options = optionsOf(node);
  if (options[0] !== node) {
    const shapes = options.map(strict);
    const [first, second] = shapes.filter(({ schema }) => schema.type !== "null");
    // Among several shapes, only validation can tell which one a value has.
    if (second && !options.every(({ type }) => SCALARS.includes(type))) return undefined;
    return { schema: { anyOf: shapes.map(({ schema }) => schema) }, read: first?.read ?? unchanged };
  }
  const values = "const" in node ? [node.const] : node.enum;
  const { type = Array.isArray(values) ? typeof values[0] : undefined, items, properties } = node;
  if (SCALARS.includes(type))
    return { schema: { type, ...(values ? { enum: values } : {}) }, read: unchanged };
  if (type === "object" && isObject(properties) && !node.additionalProperties) return strictObject(node);
  if (type !== "array" || !isObject(items) || node.prefixItems) return undefined;
  const item = strict(items);
  return {
    schema: { type, items: item.schema },
    read: (value) => (Array.isArray(value) ? value.map((one) => item.read(one)) : value),
  };
}

/** The members of a union. Any other schema is its own only member. */
function optionsOf(node: Schema): Schema[] {
  const listed = node.anyOf ?? node.oneOf;
  if (Array.isArray(listed)) return listed.filter(isObject);
  return Array.isArray(node.type)
    ? node.type.map((type) => ({ ...node, description: undefined, type }))
    : [node];
}

function orNull({ description, ...schema }: Schema): Schema {
  return { anyOf: [...optionsOf(schema), { type: "null" }], ...(description ? { description } : {}) };
}

const unchanged = (value: unknown) => value;

/** What strict hosts cannot say, such as a map, is sent as JSON in a string. */
function asJsonText({ description, ...node }: Schema): Strict {
  const fitting = Object.keys(node).length > 0 ? ` that fits ${JSON.stringify(node)}` : "";
  return {
    schema: { type: "string", description: `JSON text${fitting}.` },
    read(value) {
      try {
        return typeof value === "string" ? JSON.parse(value) : value;
      } catch {
        // It may be meant as plain text. If that does not fit, validation says so.
        return value;
      }
    },
  };
}
