/**
 * Any text as one line of inert Markdown, and back. Only Markdown's own escapes are used, so the
 * line shows as typed on GitHub and means the same after a formatter has been over it.
 */

/** A code span that means the same to every reader, and so can stay as it is. */
const PLAIN_SPAN = /(?<![`\\])`(?:[^`\s\p{C}]+ )*[^`\s\p{C}]+`(?!`)/u;
const MARKUP =
  /[\\`*[<~]|(?<=--)>|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|&(?=#?\w+;)|\$(?=[^$]*\$)|\{(?=[{%])/u;
/** Whatever a reader would fold, trim or not show. Joiners stay, because emoji and some scripts need them. */
const INVISIBLE = /^ | $|(?<=\s) |[^\S ]|[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]/u;

const either = (...patterns: RegExp[]) =>
  new RegExp(patterns.map(({ source }) => `(${source})`).join("|"), "gu");
const IN_TEXT = either(MARKUP, INVISIBLE);
const IN_PROSE = either(PLAIN_SPAN, MARKUP, INVISIBLE);

function escapeOne(found: string, markup: string | undefined): string {
  if (markup !== undefined) return `\\${found}`;
  return found === "\n" ? "<br>" : `&#${found.charCodeAt(0)};`;
}

export function escapeText(text: string): string {
  return text.replace(IN_TEXT, escapeOne);
}

/** As `escapeText`, but `code spans` are kept. */
export function escapeProse(text: string): string {
  // A formatter pairs backticks without looking at escapes, so spans are safe only if all are plain.
  const strayTick = text.replace(new RegExp(PLAIN_SPAN, "gu"), "").includes("`");
  if (strayTick) return escapeText(text);
  return text.replace(IN_PROSE, (found, span?: string, markup?: string) => span ?? escapeOne(found, markup));
}

const NAMED: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"' };
const ESCAPED = /\\([!-/:-@[-`{-~])|(?<!`)`[^`]+`(?!`)|&#(\d{1,7});|&(amp|lt|gt|quot);|(<br ?\/?>)|([ \t]+)/g;

export function unescapeText(markdown: string): string {
  return markdown.replace(
    ESCAPED,
    (found, mark?: string, point?: string, name?: string, br?: string, gap?: string) => {
      if (point !== undefined) return Number(point) <= 0x10ffff ? String.fromCodePoint(Number(point)) : found;
      if (name !== undefined) return NAMED[name] ?? found;
      if (br !== undefined) return "\n";
      return gap === undefined ? (mark ?? found) : " ";
    },
  );
}

/** A command or a path: in a code span where one can hold it exactly, and escaped otherwise. */
export function escapeCode(text: string): string {
  return PLAIN_SPAN.exec(`\`${text}\``)?.[0].length === text.length + 2 ? `\`${text}\`` : escapeText(text);
}

export function unescapeCode(markdown: string): string {
  const span = /^`([^`]+)`$/.exec(markdown) ?? /^``(?!`)(.+)``$/.exec(markdown);
  return span?.[1]?.trim() ?? unescapeText(markdown);
}
