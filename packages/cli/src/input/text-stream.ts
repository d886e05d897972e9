import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { WatchError } from "@watch/core";
import { codeOf, decodeText, encodingOf, isWatchError, messageOf, oneLine } from "@watch/core/internal";

const LF = 0x0a;
const CR = 0x0d;
const HEAD_LENGTH = 64 * 1024;

/** A file's text, in pieces of any length. Every line ends in a plain line feed. */
export interface TextStream {
  /** What to call the file in a message. */
  name: string;
  /** The start of the text, to tell its format from. `pieces` gives it again. */
  head: string;
  pieces: AsyncIterable<string>;
}

/**
 * Lends `read` a file, or standard input for `-`, as the text that someone saved: UTF-8, UTF-16 or
 * Windows-1252, with any line endings. Throws a `WatchError` for what cannot be read or is not text.
 */
export async function withTextStream<Value>(
  file: string,
  read: (text: TextStream) => Promise<Value>,
  onProgress?: (fraction: number) => void,
): Promise<Value> {
  const name = file === "-" ? "standard input" : oneLine(file, 300);
  const rest = plainLines(name, decoded(bytesOf(file, name, onProgress)));
  try {
    let head = "";
    while (head.length < HEAD_LENGTH) {
      const next = await rest.next();
      if (next.done) break;
      head += next.value;
    }
    async function* pieces() {
      yield head;
      yield* rest;
    }
    return await read({ name, head, pieces: pieces() });
  } finally {
    await rest.return();
  }
}

/** The error for a fault on one line of a file. */
export function faultAt(name: string, line: number, message: string, code = "bad-row"): WatchError {
  return new WatchError(code, `${name}, line ${line}: ${message}`);
}

export function countLineFeeds(text: string): number {
  let found = 0;
  for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1)) found++;
  return found;
}

const CAUSES = new Map([
  ["ENOENT", "does not exist. Check the path."],
  ["ENOTDIR", "does not exist. Check the path."],
  ["EISDIR", "is a folder. Name a file in it."],
  ["EACCES", "may not be read by this user. Check its permissions."],
]);

async function* bytesOf(file: string, name: string, onProgress?: (fraction: number) => void) {
  try {
    const size = file === "-" ? 0 : (await stat(file)).size;
    const chunks: AsyncIterable<Buffer> = file === "-" ? process.stdin : createReadStream(file);
    let read = 0;
    for await (const chunk of chunks) {
      yield chunk;
      read += chunk.length;
      if (size > 0) onProgress?.(Math.min(1, read / size));
    }
  } catch (thrown) {
    if (isWatchError(thrown)) throw thrown;
    const cause = CAUSES.get(codeOf(thrown) ?? "") ?? `cannot be read: ${messageOf(thrown)}`;
    throw new WatchError("unreadable-file", `${name} ${cause}`);
  }
}

async function* decoded(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let held: Buffer = Buffer.alloc(0);
  let started = false;
  let utf16: InstanceType<typeof TextDecoder> | undefined;
  for await (const chunk of chunks) {
    held = Buffer.concat([held, chunk]);
    if (!started && held.length < 4) continue;
    const encoding = started ? undefined : encodingOf(held.subarray(0, 4));
    started = true;
    // Without its mark the first chunk is read as the later ones are, wherever it ends.
    if (encoding === "utf-8") held = held.subarray(3);
    else if (encoding) utf16 = new TextDecoder(encoding);
    const ready = held.subarray(0, utf16 ? held.length : safeCut(held));
    held = held.subarray(ready.length);
    yield utf16 ? utf16.decode(ready, { stream: true }) : decodeText(ready);
  }
  yield utf16 ? utf16.decode() : decodeText(held);
}

/** After the last whole line, or else before the last character, which may be incomplete. */
function safeCut(bytes: Buffer): number {
  const lineEnd = Math.max(bytes.lastIndexOf(LF), bytes.lastIndexOf(CR));
  if (lineEnd !== -1) return lineEnd + 1;
  const lead = bytes.subarray(-4).findLastIndex((byte) => byte >= 0xc0);
  return lead === -1 ? bytes.length : Math.max(0, bytes.length - 4) + lead;
}

async function* plainLines(name: string, pieces: AsyncIterable<string>): AsyncGenerator<string, void> {
  let line = 1;
  let last = "";
  for await (const piece of pieces) {
    if (piece === "") continue;
    const text = piece.slice(last === "\r" && piece[0] === "\n" ? 1 : 0).replace(/\r\n?/g, "\n");
    last = piece.slice(-1);
    const zero = text.indexOf("\0");
    if (zero !== -1) {
      const fix = "this is binary data, not text. Unpack an archive first, or export a workbook as CSV.";
      throw faultAt(name, line + countLineFeeds(text.slice(0, zero)), fix, "not-text");
    }
    line += countLineFeeds(text);
    yield text;
  }
}
