/** The field names of some values, such as `{ id, checks: [{ name }] }`. The items of a list are merged. */
export function fieldsOf(values: unknown[]): string {
  const lists = values.filter(Array.isArray);
  if (lists.length > 0) return `[${fieldsOf(lists.flat())}]`;
  const objects = values.filter((value) => typeof value === "object" && value !== null);
  if (objects.length === 0) return "";
  const fields = [...new Set(objects.flatMap(Object.keys))]
    .sort()
    .map((key) => [key, fieldsOf(objects.map((object) => object[key]))].filter(Boolean).join(": "));
  return `{${fields.join(", ")}}`;
}

/** A JSON Schema, with a line for each property and without its wording. No other keyword is left out. */
export function schemaOutline(schema, indent = ""): string {
  if (typeof schema !== "object") return String(schema);
  const {
    $schema,
    description,
    type,
    properties,
    required = [],
    items,
    anyOf,
    oneOf,
    additionalProperties,
    ...rest
  } = schema;
  const inner = `${indent}  `;
  const lines = Object.entries(properties ?? {}).map(
    ([name, property]) =>
      `${inner}${name}${required.includes(name) ? "" : "?"}: ${schemaOutline(property, inner)}\n`,
  );
  const others = additionalProperties && schemaOutline(additionalProperties, indent);
  const words = [
    type && [type].flat().join(" | "),
    ...Object.entries(rest).map(([keyword, value]) => `${keyword}=${JSON.stringify(value)}`),
    additionalProperties === false && "closed",
    (anyOf ?? oneOf)?.map((choice) => schemaOutline(choice, indent)).join(" | "),
    lines.length > 0 && `{\n${lines.join("")}${indent}}`,
    items && `of (${schemaOutline(items, indent)})`,
    others && `of (${others})`,
  ];
  return words.filter(Boolean).join(" ") || "any";
}
