import { printable } from "@watch/core/internal";

/** Markup that is safe to send. Only this file can make it. */
class Markup {
  readonly #text: string;

  constructor(text: string) {
    this.#text = text;
  }

  toString(): string {
    return this.#text;
  }
}

export type Html = Markup;
export type Content = Html | string | number | false | null | undefined | readonly Content[];

/** Every value is escaped, for text and for a quoted attribute, unless this function made it. */
export function html(literals: TemplateStringsArray, ...values: Content[]): Html {
  return new Markup(
    literals.map((literal, index) => literal.replace(/\n\s+/g, "\n") + written(values[index])).join(""),
  );
}

function written(value: Content): string {
  if (value === false || value === null || value === undefined) return "";
  if (value instanceof Markup) return value.toString();
  if (typeof value === "object") return value.map(written).join("");
  return printable(String(value)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
