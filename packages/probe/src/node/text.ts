import type { Reading } from "@watch/core";
import { count, decodeText } from "@watch/core/internal";
import { toContent } from "../content.ts";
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
