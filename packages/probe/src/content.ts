import { MAX_DEPTH } from "@watch/core/internal";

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
  const { json, tooDeep } = scan(text);
  try {
    JSON.parse(json);
  } catch {
    return { text };
  }
  if (!tooDeep) return { text, json };
  throw new Error(`The JSON is nested deeper than the limit of ${MAX_DEPTH} levels. Ask for a smaller part.`);
}

/** The parsed JSON, else the text. Each call gives a new copy, which its taker may change. */
export function contentValue({ text, json }: Content): unknown {
  return json === undefined ? text : JSON.parse(json);
}

/**
 * Quotes each number too large for a double, so that no two of them become one. Past the limit of nesting
 * it stops and closes what is open, which is enough to tell deep JSON from a log that is full of brackets.
 */
function scan(text: string): { json: string; tooDeep: boolean } {
  const token = /["[\]{}]|-?\d[\d.eE+-]*(?:\s*:)?/g;
  let json = "";
  let copied = 0;
  const closers: string[] = [];
  for (let found = token.exec(text); found; found = token.exec(text)) {
    const [word] = found;
    if (word === '"') token.lastIndex = endOfString(text, token.lastIndex);
    else if (word === "[" || word === "{") closers.push(word === "[" ? "]" : "}");
    else if (word === "]" || word === "}") closers.pop();
    else if (isTooLarge(word)) {
      json += `${text.slice(copied, found.index)}"${word}"`;
      copied = token.lastIndex;
    }
    if (closers.length > MAX_DEPTH)
      return { json: json + text.slice(copied, token.lastIndex) + closers.reverse().join(""), tooDeep: true };
  }
  return { json: json + text.slice(copied), tooDeep: false };
}

function endOfString(text: string, from: number): number {
  let at = from;
  while (at < text.length && text[at] !== '"') at += text[at] === "\\" ? 2 : 1;
  return at + 1;
}

/**
 * Only a valid number is quoted. Quoting one with a leading zero, or with a colon after it, would make invalid
 * JSON valid.
 */
const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?$/i;

function isTooLarge(word: string): boolean {
  const size = Math.abs(Number(word));
  return (
    size > Number.MAX_SAFE_INTEGER &&
    JSON_NUMBER.test(word) &&
    (size === Number.POSITIVE_INFINITY || !/[.eE]/.test(word))
  );
}
