/** The block structure of a ledger file. Every byte of the text lands in exactly one token. */
export type Token =
  /** `hashtag` is for a row such as "#general", which may or may not be meant as a heading. */
  | { type: "heading"; raw: string; level: number; title: string; comment?: string; hashtag: boolean }
  | BulletToken
  /** `quiet` text needs no remark: a blank line, a rule or a comment. */
  | { type: "text"; raw: string; quiet: boolean };

export interface BulletToken {
  type: "bullet";
  raw: string;
  /** The bullet's own text, with wrapped rows joined. */
  head: string;
  nested: string[];
}

export const BULLET = /^([ \t]*)(?:[-*+•–]|\d{1,9}[.)])(?:[ \t\u00a0]+|(?=`))/;
/**
 * The start of a row that cannot be wrapped text, since a formatter never breaks a line there. It may break
 * before "–" or "#general".
 */
const STRICT_BULLET = /^[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t\u00a0]/;
const ATX_HEADING = /^\ufeff?(?: {0,3}(?=#+[ \t]))?(#{1,6})(?:[ \t]+|(?=\p{L}))/u;
const UNDERLINE = /^ {0,3}(=+|-{2,})\s*$/;
const RULE = /^ {0,3}([-*_])(?: ?\1){2,}\s*$/;
const FENCE = /^ {0,3}(```|~~~)[^`]*$/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour starts with an escape
const COLOUR = /\u001b\[[\d;]{0,30}m/g;
const KEYED = /^`[^`\s]+`\s+\S/;

const isBlank = (row: string) => row.trim() === "";
const indentOf = (row: string) => (/^[ \t]*/.exec(row)?.[0] ?? "").replaceAll("\t", "    ").length;
const isBullet = (row: string) => BULLET.test(row) && !RULE.test(row) && !isBlank(row.replace(BULLET, ""));

/** Splits after each line ending, keeping it. */
export function splitRows(text: string): string[] {
  return text.match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];
}

/** Whether a row would be read as part of the text above it, were the line between them taken out. */
export function clings(row: string): boolean {
  if (isBullet(row) && KEYED.test(row.replace(BULLET, ""))) return false;
  return /^\s|^<!-- (?:class|kind): /.test(row) || UNDERLINE.test(row);
}

export function scan(text: string): Token[] {
  const written = splitRows(text);
  // Text pasted from a terminal may bring its colours, which must not hide a bullet.
  const rows = text.includes("\u001b") ? written.map((row) => row.replace(COLOUR, "")) : written;
  const tokens: Token[] = [];
  const closerOf = closerFinder(rows);

  for (let at = 0; at < rows.length; ) {
    const row = rows[at] ?? "";
    const closer = closerOf(at);
    if (closer !== undefined) {
      const raw = written.slice(at, closer + 1).join("");
      tokens.push({ type: "text", raw, quiet: !FENCE.test(row) });
      at = closer + 1;
      continue;
    }
    const { token, end } = headingAt(rows, at) ?? bulletAt(rows, at) ?? textAt(rows, at);
    tokens.push(rows === written ? token : { ...token, raw: written.slice(at, end).join("") });
    at = end;
  }
  return tokens;
}

interface Scanned {
  token: Token;
  end: number;
}

function textAt(rows: readonly string[], at: number): Scanned {
  const end = Math.max(at + 1, skipBlanks(rows, at));
  const raw = rows.slice(at, end).join("");
  return { token: { type: "text", raw, quiet: isBlank(raw) || RULE.test(raw) }, end };
}

/**
 * Finds the row that closes a code fence or a comment. One that is never closed is ordinary text,
 * so that a stray fence cannot hide the prohibitions below it.
 */
function closerFinder(rows: readonly string[]): (at: number) => number | undefined {
  const neverClosed = new Set<string>();
  return (at) => {
    const row = rows[at] ?? "";
    const opener = FENCE.exec(row)?.[1] ?? (row.trimStart().startsWith("<!--") ? "<!--" : undefined);
    if (opener === undefined || neverClosed.has(opener)) return undefined;
    const comment = opener === "<!--";
    if (comment && row.includes("-->")) return at;
    for (let next = at + 1; next < rows.length; next++) {
      const later = (rows[next] ?? "").trim();
      if (comment && later.startsWith("<!--")) return undefined;
      if (comment ? later.endsWith("-->") : later.startsWith(opener) && /^[`~]+$/.test(later)) return next;
    }
    neverClosed.add(opener);
    return undefined;
  };
}

function headingAt(rows: readonly string[], at: number): Scanned | undefined {
  const row = rows[at] ?? "";
  const hashes = ATX_HEADING.exec(row);
  const underline = hashes || isBlank(row) || isBullet(row) ? null : UNDERLINE.exec(rows[at + 1] ?? "");
  if (!hashes && !underline) return undefined;

  const level = hashes?.[1]?.length ?? (underline?.[1]?.startsWith("=") ? 1 : 2);
  const title = row
    .slice(hashes?.[0].length ?? 0)
    .trim()
    .replace(/ #+$/, "");
  const after = at + (hashes ? 1 : 2);
  const next = skipBlanks(rows, after);
  const comment = /^<!-- ((?:class|kind): .*) -->$/.exec(rows[next]?.trim() ?? "")?.[1];
  const end = comment === undefined ? after : next + 1;
  const raw = rows.slice(at, end).join("");
  return { token: { type: "heading", raw, level, title, comment, hashtag: hashes?.[0] === "#" }, end };
}

function bulletAt(rows: readonly string[], at: number): Scanned | undefined {
  const first = rows[at] ?? "";
  if (!isBullet(first)) return undefined;
  const content = (row: string) => row.replace(BULLET, "").trim();
  const indent = indentOf(first);
  const parts = [content(first)];

  let end = at + 1;
  for (let next = skipBlanks(rows, end); next < rows.length; next = skipBlanks(rows, end)) {
    const row = rows[next] ?? "";
    const wrapped =
      next === end && indentOf(row) > indent && STRICT_BULLET.test(first) && !STRICT_BULLET.test(row);
    if (isBullet(row) && !wrapped) {
      // A bullet with a key of its own is a line, however it is indented.
      if (indentOf(row) < indent + 2 || KEYED.test(content(row))) break;
      parts.push(content(row));
    } else {
      if (next > end || indentOf(row) <= indent || ATX_HEADING.test(row) || FENCE.test(row)) break;
      if (row.trimStart().startsWith("<!--")) break;
      parts.push(`${parts.pop()} ${row.trim()}`);
    }
    end = next + 1;
  }
  const [head = "", ...nested] = parts;
  return { token: { type: "bullet", raw: rows.slice(at, end).join(""), head, nested }, end };
}

function skipBlanks(rows: readonly string[], from: number): number {
  let at = from;
  while (at < rows.length && isBlank(rows[at] ?? "")) at++;
  return at;
}
