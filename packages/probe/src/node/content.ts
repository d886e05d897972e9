import { decodeText, MAX_DEPTH } from "@watch/core/internal";

/** Bytes as text that is the same state however its lines were ended. */
export function toText(bytes: Uint8Array, charset?: string): string {
  const text = decodeText(bytes, charset).replaceAll("\r\n", "\n");
  let end = text.length;
  while (text[end - 1] === "\n") end--;
  return text.slice(0, end);
}

/** A text, and what it holds. */
export interface Content {
  readonly text: string;
  /** Present when the text is JSON: a form of it that `JSON.parse` reads without loss. */
  readonly json?: string;
}

/**
 * Finds whether a text is JSON. An object or an array is taken for it anywhere; a bare `1.10` or
 * `null` only where it was `declared`. Throws past the limit of nesting.
 */
export function toContent(text: string, declared = false): Content {
  const structure = /^\s*[[{]/.test(text);
  if (!structure && !declared) return { text };
  const { json, depth } = scan(text);
  if (structure && depth > MAX_DEPTH) {
    throw new Error(
      `The JSON is nested deeper than the limit of ${MAX_DEPTH} levels. Ask for a smaller part.`,
    );
  }
  try {
    JSON.parse(json);
    return { text, json };
  } catch {
    return { text };
  }
}

/** The parsed JSON, else the text. Each call gives a new copy, which its taker may change. */
export function contentValue({ text, json }: Content): unknown {
  return json === undefined ? text : JSON.parse(json);
}

/** Measures nesting, and quotes each number too large for a double, so that no two of them become one. */
function scan(text: string): { json: string; depth: number } {
  const token = /["[\]{}]|-?\d[\d.eE+-]*/g;
  let json = "";
  let copied = 0;
  let level = 0;
  let depth = 0;
  for (let found = token.exec(text); found && depth <= MAX_DEPTH; found = token.exec(text)) {
    const [word] = found;
    if (word === '"') token.lastIndex = endOfString(text, token.lastIndex);
    else if (word === "[" || word === "{") depth = Math.max(depth, ++level);
    else if (word === "]" || word === "}") level--;
    else if (isTooLarge(word)) {
      json += `${text.slice(copied, found.index)}"${word}"`;
      copied = token.lastIndex;
    }
  }
  return { json: json + text.slice(copied), depth };
}

function endOfString(text: string, from: number): number {
  let at = from;
  while (at < text.length && text[at] !== '"') at += text[at] === "\\" ? 2 : 1;
  return at + 1;
}

function isTooLarge(word: string): boolean {
  const size = Math.abs(Number(word));
  return size > Number.MAX_SAFE_INTEGER && (size === Number.POSITIVE_INFINITY || !/[.eE]/.test(word));
}
