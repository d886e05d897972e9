import type { Reading } from "@watch/core";
import { count, decodeText, MAX_DEPTH } from "@watch/core/internal";
import { digest } from "./file-access.ts";

/** Bytes as text that is the same state however its lines were ended. */
export function toText(bytes: Uint8Array, charset?: string): string {
  const text = decodeText(bytes, charset).replaceAll("\r\n", "\n");
  let end = text.length;
  while (text[end - 1] === "\n") end--;
  return text.slice(0, end);
}

/** Text has no NUL, and few control characters beyond spacing and terminal colours. */
export function isBinary(text: string): boolean {
  const sample = text.slice(0, 4096);
  const controls = sample.match(/\p{Cc}/gu)?.filter((found) => !"\t\n\r\f\b\x1b".includes(found)) ?? [];
  return text.includes("\0") || controls.length > sample.length / 16;
}

/** The state of bytes that are not text. */
export function sizeAndHash(bytes: Uint8Array): string {
  return `binary data, ${count(bytes.length, "byte")}, sha256 ${digest(bytes)}`;
}

/** What is left showing of one line that carriage returns have redrawn. A frame that only erases is passed over. */
export function lastFrame(line: string): string {
  if (!line.includes("\r")) return line;
  const frames = line.split("\r").map((frame) => frame.replace(ERASE, ""));
  return frames.findLast((frame) => frame.trim() !== "") ?? "";
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's code to erase a line starts with ESC
const ERASE = /\x1b\[[012]?K/g;
const PROGRESS = /\d ?%|(?<![\d/])\d+\/\d+(?![\d/])|B\/s|\.\.\.|…|[\u2580-\u259f\u2800-\u28ff]/;

/**
 * The `text` that `toText` made of `bytes`, with each redrawn line as its last frame. Where there is no line
 * feed at all, carriage returns end lines, as on an old Mac, unless what they separate looks like a progress
 * display. In JSON they are only spacing.
 */
export function lastFrames(text: string, bytes: Uint8Array): string {
  if (!text.includes("\r") || toContent(text).json !== undefined) return text;
  const lines = bytes.includes(0x0a) || isProgress(text) ? text.split("\n").map(lastFrame) : text.split("\r");
  return lines.slice(0, lines.findLastIndex((line) => line !== "") + 1).join("\n");
}

/** Most frames show progress, and have the same words as the one before. */
function isProgress(text: string): boolean {
  if (text.search(ERASE) >= 0) return true;
  const frames = text.split("\r", 200).filter((frame) => frame.trim() !== "");
  const words = frames.map((frame) => frame.match(/\p{L}{3,}/u)?.[0]);
  const redraws = frames.filter(
    (frame, at) =>
      at > 0 && words[at] === words[at - 1] && PROGRESS.test(frame) && !/\t|\S[,;]\S/.test(frame),
  );
  return redraws.length >= (frames.length - 1) / 2;
}

/** Notes on a reading how the first release read the same input, so that an upgrade is no change. */
export function withFormer<Value>(reading: Reading<Value>, former: Reading | undefined): Reading<Value> {
  const differs = reading.measured && former?.measured && former.fingerprint !== reading.fingerprint;
  return differs ? { ...reading, formerly: former.fingerprint } : reading;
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
