import { type Json, jsonSchema } from "../json.ts";
import { escapeProse, escapeText, unescapeCode, unescapeText } from "./inline.ts";

/** The fields that the ledger itself gives a meaning, by each spelling that people use. */
const RESERVED = new Map(
  Object.entries({
    while: "while",
    forbids: "forbids",
    forbid: "forbids",
    source: "source",
    cites: "cites",
    evidence: "evidence",
    rederive: "re-derive",
  } as const),
);

/** These have a space, so no field of a program's own can have their names. */
const SPACED = ["forbids commands", "forbids unless"] as const;

export function reservedField(name: string) {
  const spaced = SPACED.find((known) => known === name.toLowerCase());
  if (spaced) return spaced;
  return RESERVED.get(name.toLowerCase().replace(/[-_ ]/g, ""));
}

export function isFieldName(name: string): boolean {
  return /^[a-zA-Z][a-zA-Z0-9]*([-_][a-zA-Z0-9]+)*$/.test(name) && name.length <= 64;
}

/** Splits `name: value`, also with the name in bold. */
export function splitField(bullet: string): { name: string; value: string } | undefined {
  const [, name, value] =
    /^[*_]{0,2}(re derive|forbids commands|forbids unless|[a-z][\w-]{0,63}?)[*_]{0,2} ?:[*_]{0,2}(?!\/\/)(.*)$/is.exec(
      bullet,
    ) ?? [];
  if (name === undefined || value === undefined) return undefined;
  // Without the space, as in "db:primary", only a reserved name is taken for a field.
  const spaced = value === "" || /^\s/.test(value);
  return reservedField(name) || (spaced && isFieldName(name)) ? { name, value: value.trim() } : undefined;
}

/** Text is written as it is. Anything else is JSON, and so is text that would be mistaken for JSON. */
export function writeValue(value: Json): string {
  return escapeProse(
    typeof value === "string" && typedValue(value) === value ? value : JSON.stringify(value),
  );
}

export function readValue(markdown: string): Json {
  return typedValue(unescapeText(markdown));
}

/** What typed text means as a field: `3` is a number, `"3"` and `three` are text. */
export function typedValue(text: string): Json {
  if (!/^(["[{\d-]|true$|false$|null$)/.test(text)) return text;
  try {
    const value = jsonSchema.parse(JSON.parse(text));
    // "1.10", or an id too long for a number, would not come back as typed.
    return typeof value === "number" && String(value) !== text ? text : value;
  } catch {
    return text;
  }
}

/** A colon is escaped too, so that a formatter that wraps the list cannot start a row with `while:`. */
export function writeList(items: readonly string[]): string {
  return items.map((item) => escapeText(item).replaceAll(",", "&#44;").replaceAll(": ", "&#58; ")).join(", ");
}

export function readList(markdown: string): string[] {
  return markdown
    .split(",")
    .map((item) => unescapeCode(item.trim()))
    .filter((item) => item !== "");
}
