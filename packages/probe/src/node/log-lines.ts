import { isUtf8 } from "node:buffer";
import { orThrow } from "@watch/core";
import { decodeText, encodingOf, messageOf, stableJson } from "@watch/core/internal";
import { SIMPLIFY_PATTERN, timeLimited } from "../time-limit.ts";
import { readAt } from "./file-access.ts";
import type { LogFile, Place } from "./log-position.ts";

const MAX_LINE_BYTES = 64 * 1024;
const CHUNK_BYTES = 4 * MAX_LINE_BYTES;
const CUT_MARK = "… [cut at 64 KiB]";

interface Encoding {
  charset?: string;
  /** As long as one code unit. */
  newline: Buffer;
}

/**
 * Gives a file's lines to the batch, and says where to go on from. A last line with no ending waits
 * for one, unless the file is `finished`.
 */
export async function readLines(file: LogFile, from: Place, finished: boolean, batch: Batch): Promise<Place> {
  let { offset, skipping } = from;
  if (offset >= file.size) return from;
  const encoding = await lineEncodingOf(file);
  const unit = encoding.newline.length;
  while (offset < file.size && !batch.isFull()) {
    const chunk = await readAt(file.handle, offset, Math.min(CHUNK_BYTES, file.size - offset));
    const isLast = offset + chunk.length === file.size;
    const lines: { text: string; start: number }[] = [];
    let at = 0;
    while (at < chunk.length) {
      // A writer that does not append leaves a hole of zeros where its log was truncated.
      while (chunk[at] === 0 && chunk[at + unit - 1] === 0) at += unit;
      const ending = findNewline(chunk, at, encoding);
      const end = ending ?? chunk.length - (chunk.length % unit);
      const isWhole = ending !== undefined || (finished && isLast && end > at);
      if (!isWhole && !skipping && end - at <= MAX_LINE_BYTES) break;
      if (!skipping) lines.push({ text: decodeLine(chunk.subarray(at, end), encoding), start: at });
      skipping = !isWhole;
      at = ending === undefined ? end : end + unit;
      if (ending === undefined) break;
    }
    if (at === 0) break;
    const wanted = batch.wanted(lines.map(({ text }) => text));
    for (const [index, { text, start }] of lines.entries()) {
      if (batch.isFull()) return { offset: offset + start, skipping: false };
      if (wanted[index]) await batch.take(text);
    }
    offset += at;
    batch.scanned(at);
  }
  return { offset, skipping };
}

/** The start of the line that is still being written, so that it arrives whole. */
export async function lastLineStart(file: LogFile): Promise<Place> {
  const encoding = await lineEncodingOf(file);
  const unit = encoding.newline.length;
  const end = file.size - (file.size % unit);
  const from = Math.max(0, end - MAX_LINE_BYTES);
  const tail = await readAt(file.handle, from, end - from);
  let at = 0;
  for (
    let found = findNewline(tail, 0, encoding);
    found !== undefined;
    found = findNewline(tail, at, encoding)
  ) {
    at = found + unit;
  }
  return { offset: from + at, skipping: at === 0 && from > 0 };
}

function findNewline(bytes: Buffer, from: number, { newline }: Encoding): number | undefined {
  let at = bytes.indexOf(newline, from);
  while (at > 0 && at % newline.length !== 0) at = bytes.indexOf(newline, at + 1);
  return at < 0 ? undefined : at;
}

async function lineEncodingOf({ handle, size }: LogFile): Promise<Encoding> {
  const charset = encodingOf(await readAt(handle, 0, Math.min(256, size - (size % 2))));
  if (charset === "utf-16le") return { charset, newline: Buffer.of(10, 0) };
  if (charset === "utf-16be") return { charset, newline: Buffer.of(0, 10) };
  return { newline: Buffer.of(10) };
}

function decodeLine(bytes: Buffer, { charset }: Encoding): string {
  const isCut = bytes.length > MAX_LINE_BYTES;
  const kept = isCut ? cut(bytes, charset) : bytes;
  const text = !charset && isUtf8(kept) ? kept.toString() : decodeText(kept, charset);
  return isCut ? text.replace(/^\ufeff|\ufffd$/g, "") + CUT_MARK : text.replace(/^\ufeff|\r$/g, "");
}

/** Half a UTF-8 character would make the whole line look like Latin-1. */
function cut(bytes: Buffer, charset: string | undefined): Buffer {
  let end = MAX_LINE_BYTES;
  while (!charset && end > MAX_LINE_BYTES - 3 && (bytes.readUInt8(end) & 0xc0) === 0x80) end--;
  return bytes.subarray(0, end);
}

const MAX_LINES = 1000;
const MAX_KEPT_BYTES = 1024 * 1024;
const MAX_SCANNED_BYTES = 32 * 1024 * 1024;

export interface LineFilter {
  match?: { test(line: string): boolean } | undefined;
  select?: ((line: string) => unknown) | undefined;
}

/** The lines that one poll keeps. It takes them until it is full. */
export class Batch {
  readonly items: string[] = [];
  note: string | undefined;
  readonly #filter: LineFilter;
  readonly #signal: AbortSignal;
  #kept = 0;
  #scanned = 0;

  constructor(filter: LineFilter, signal: AbortSignal) {
    this.#filter = filter;
    this.#signal = signal;
  }

  isFull(): boolean {
    return (
      this.items.length >= MAX_LINES || this.#kept >= MAX_KEPT_BYTES || this.#scanned >= MAX_SCANNED_BYTES
    );
  }

  /** Counts bytes that were read, whether or not they gave a line. */
  scanned(bytes: number): void {
    this.#signal.throwIfAborted();
    this.#scanned += bytes;
  }

  /** Which lines to take. It is asked of many at once, because limiting a pattern's time is costly. */
  wanted(lines: readonly string[]): boolean[] {
    const { match } = this.#filter;
    if (match instanceof RegExp && lines.length > 0) return matching(match, lines);
    return lines.map((line) => !match || match.test(line));
  }

  async take(line: string): Promise<void> {
    const item = await this.#select(line);
    if (item === undefined) return;
    this.items.push(item);
    this.#kept += Buffer.byteLength(item);
  }

  async #select(line: string): Promise<string | undefined> {
    const { select } = this.#filter;
    try {
      const chosen = select ? await select(line) : true;
      if (chosen === true) return line;
      if (chosen === false || chosen === null || chosen === undefined) return undefined;
      return typeof chosen === "string" ? chosen : orThrow(stableJson(chosen));
    } catch (thrown) {
      // The line is kept with a note, since failing the poll would stop the stream at this line for good.
      this.note ??= `select failed on a line, which is given as it is: ${messageOf(thrown)}`;
      return line;
    }
  }
}

function matching(pattern: RegExp, lines: readonly string[]): boolean[] {
  const limit = { what: "The match", fix: SIMPLIFY_PATTERN, length: 0 };
  // Unlike `test`, `search` does not start where a global pattern's last match ended.
  return timeLimited(limit, () => lines.map((line) => line.search(pattern) !== -1));
}
