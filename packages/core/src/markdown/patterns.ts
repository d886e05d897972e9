import type { Json } from "../json.ts";
import type { StandingLine } from "../ledger/line.ts";
import { readValue, writeValue } from "./fields.ts";
import { escapeCode, escapeText, unescapeText } from "./inline.ts";

/**
 * A standing line's `commands` and `unless` in Markdown. A program may also use either name for a field of its
 * own, as a mechanism does that lists the commands to diagnose with, so the spelling says which is meant:
 *
 * - `forbids commands:` and `forbids unless:` are the ledger's, on a line of any class.
 * - On a prohibition, `commands:` and `unless:` are the ledger's too. Unless the value is in code spans, it is
 *   also kept as a field, since a program may have written it as one.
 * - Any other is only a field. One on a prohibition is written with its first character escaped.
 */
export type Terms = Pick<StandingLine, "commands" | "unless">;

const SPAN = /(``?)(.+?)\1(?!`)/g;
const ONLY_SPANS = /^`[^`]+`(?:, `[^`]+`)*$/;
/** The text up to a comma or semicolon that is not escaped, quoted or in a code span. */
const ITEM = /(?:\\.|&#?\w+;|(``?).+?\1(?!`)|(?<![^\s,;])(?:"[^"]*"|'[^']*'|“[^”]*”|‘[^’]*’)|[^,;])+/g;
const WRAPPED = /^(?:"([^"]+)"|'([^']+)'|“([^”]+)”|‘([^’]+)’|\*\*([^*]+)\*\*)$/;

/** A list of patterns, without the brackets, quotes, comments and full stop that people type around its items. */
function readPatterns(markdown: string): string[] {
  const list = markdown
    .replace(/(?<=^|\s)<!--[^`]*$/, "")
    .trim()
    .replace(/(?<=[\p{L}\p{N}"'”’`\]])\.$/u, "")
    .replace(/^\[(.*)\]$/, "$1");
  return (list.match(ITEM) ?? [])
    .map((item) => item.trim().replace(/^(?:and|or) /, ""))
    .flatMap((item) => {
      if (item.startsWith("`") && /^(``?)[^`]+\1(?:$| (?:and |or |[`(–—]))|^``/.test(item))
        return [...item.matchAll(SPAN)].map(([, , code = ""]) => code.trim());
      const bare = WRAPPED.exec(item)?.slice(1).find(Boolean) ?? item;
      return [unescapeText(bare.replace(/(?<!\\)`/g, ""))];
    })
    .filter((pattern) => pattern !== "");
}

/** What `name: markdown` says on a prohibition, or `undefined` if it is only a field. */
export function readTerm(name: string, markdown: string): Terms | undefined {
  const isText = markdown.startsWith("[") || typeof readValue(markdown) === "string";
  return isText && !markdown.startsWith("&#") ? termOf(name, markdown) : undefined;
}

/** What `forbids name: markdown` says. */
export function termOf(name: string, markdown: string): Terms | undefined {
  if (!/^(commands|unless)$/i.test(name)) return undefined;
  const items = readPatterns(markdown);
  if (/^commands$/i.test(name)) return items.length > 0 ? { commands: items } : undefined;
  return items.join().toLowerCase() === "approved" ? { unless: "approved" } : undefined;
}

export const isOnlyTerm = (markdown: string) => ONLY_SPANS.test(markdown);

/** Whether a field of a prohibition says just what the line's own `commands` or `unless` does. */
export function repeatsTerm(line: Terms, name: string, value: Json): boolean {
  const term = readTerm(name, writeValue(value));
  if (!term || isOnlyTerm(writeValue(value))) return false;
  return term.unless ? line.unless === term.unless : String(term.commands) === String(line.commands);
}

/** A field of a prohibition, so written that it forbids nothing by accident. */
export function writeInert(name: string, value: Json): string {
  const written = writeValue(value);
  if (!readTerm(name, written)) return written;
  const [first = "", ...rest] = unescapeText(written);
  return `&#${first.codePointAt(0)};${escapeText(rest.join(""))}`;
}

export function writeTerms({ commands, unless }: Terms, onProhibition: boolean): string[] {
  const row = (name: string, items: readonly string[]) => {
    const list = items.map(writePattern).join(", ");
    return `${onProhibition && isOnlyTerm(list) ? "" : "forbids "}${name}: ${list}`;
  };
  return [...(commands ? [row("commands", commands)] : []), ...(unless ? [row("unless", [unless])] : [])];
}

/** Where no code span can hold a pattern, whatever `readPatterns` would take for punctuation is escaped. */
function writePattern(pattern: string): string {
  const code = escapeCode(pattern);
  if (code.startsWith("`")) return code;
  return code.replace(/\\.|&#\d+;|[,;"'“‘]|\.$|^(?:a(?=nd )|o(?=r ))/g, (found) =>
    found.length > 1 ? found : `&#${found.charCodeAt(0)};`,
  );
}
