import { isUtf8 } from "node:buffer";
import { orThrow } from "@watch/core";
import { decodeText, encodingOf, MINUTE, messageOf, SECOND, stableJson } from "@watch/core/internal";
import { SIMPLIFY_PATTERN, timeLimited } from "../time-limit.ts";
import { readAt } from "./file-access.ts";
import { LogEvent } from "./log-event.ts";
import type { LogFile, Place } from "./log-position.ts";
import { isBinary, lastFrame, sizeAndHash } from "./text.ts";

const MAX_LINE_BYTES = 64 * 1024;
const CHUNK_BYTES = 4 * MAX_LINE_BYTES;
const CUT_MARK = "… [cut at 64 KiB]";
const CARRIAGE_RETURN = 13;
const SPACE = 32;
const NOT_PRINTED = /\p{Cc}/u;

const MAX_EVENT_BYTES = 8 * 1024 * 1024;
/** The last event of a file is over once the file has been left alone this long, or from one poll to the next. */
const QUIET = 10 * SECOND;
/** An event that keeps growing is given as it stands after this long. */
const MAX_HOLD = 5 * MINUTE;

interface Encoding {
  charset?: string;
  /** As long as one code unit. */
  newline: Buffer;
}

interface Line {
  text: string;
  start: number;
}

/**
 * Gives a file's lines, or its events, to the batch, and says where to go on from. A last line with no ending waits
 * for one, and a last event waits for more lines, unless the file is `finished`.
 */
export async function readLines(file: LogFile, from: Place, finished: boolean, batch: Batch): Promise<Place> {
  if (from.offset >= file.size) return from;
  const encoding = await lineEncodingOf(file);
  const { match, multiline } = batch.filter;
  let { offset, skipping } = from;
  let event: LogEvent | undefined;
  const endEvent = async () => {
    const text = event && (!match || event.matched) ? event.text() : "";
    if (text !== "") await batch.take(text);
    event = undefined;
  };

  while (offset < file.size && (event || !batch.isFull())) {
    const chunk = await readAt(file.handle, offset, Math.min(CHUNK_BYTES, file.size - offset));
    const split = splitLines(chunk, encoding, skipping, finished && offset + chunk.length === file.size);
    if (split.used === 0) break;
    const matched = match && passing(match, split.lines);
    const firsts = typeof multiline === "object" ? passing(multiline, split.lines) : undefined;
    for (const [index, { text, start }] of split.lines.entries()) {
      if (event) {
        const goesOn = firsts ? !firsts[index] : event.isContinuedBy(text);
        if (!goesOn || offset + start - event.start > MAX_EVENT_BYTES) await endEvent();
      }
      if (!event && batch.isFull()) return { offset: offset + start, skipping: false };
      if (multiline) {
        event ??= new LogEvent(offset + start);
        event.add(text);
        event.matched ||= matched?.[index] === true;
      } else if (!matched || matched[index]) await batch.take(text);
    }
    skipping = split.skipping;
    offset += split.used;
    batch.scanned(split.used);
    if (event && offset - event.start > MAX_EVENT_BYTES) await endEvent();
  }

  if (event && !finished) {
    const before = event.start === from.offset ? from.held : undefined;
    const since = before?.since ?? batch.now;
    // A file's time comes from the system's clock, whatever clock the watch runs on.
    const isQuiet = before?.size === file.size || Date.now() - file.modified >= QUIET;
    if (!isQuiet && batch.now - since < MAX_HOLD)
      return { offset: event.start, skipping: false, held: { since, size: file.size } };
  }
  await endEvent();
  return { offset, skipping };
}

/** The whole lines in a chunk, and how many of its bytes need not be read again. */
function splitLines(chunk: Buffer, encoding: Encoding, wasSkipping: boolean, isFinal: boolean) {
  const unit = encoding.newline.length;
  const lines: Line[] = [];
  let skipping = wasSkipping;
  let at = 0;
  while (at < chunk.length) {
    // A writer that does not append leaves a hole of zeros where its log was truncated.
    while (chunk[at] === 0 && chunk[at + unit - 1] === 0) at += unit;
    const ending = findNewline(chunk, at, encoding);
    const end = ending ?? chunk.length - (chunk.length % unit);
    // A progress bar soon outgrows a line's limit, so its earlier frames are passed over rather than cut.
    if (unit === 1 && end - at > MAX_LINE_BYTES) at = lastFrameStart(chunk, at, end);
    const isWhole = ending !== undefined || (isFinal && end > at);
    if (!isWhole && !skipping && end - at <= MAX_LINE_BYTES) break;
    if (!skipping) lines.push({ text: decodeLine(chunk.subarray(at, end), encoding), start: at });
    skipping = !isWhole;
    at = ending === undefined ? end : end + unit;
    if (ending === undefined) break;
  }
  return { lines, used: at, skipping };
}

function lastFrameStart(chunk: Buffer, start: number, end: number): number {
  const line = chunk.subarray(start, end);
  const lastDrawn = line.findLastIndex((byte) => byte !== CARRIAGE_RETURN && byte !== SPACE);
  return lastDrawn < 0 || line.includes(0) ? start : start + line.lastIndexOf(CARRIAGE_RETURN, lastDrawn) + 1;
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
  const isPlain = !charset && isUtf8(kept);
  if (!charset && isBinaryLine(kept.toString(), isPlain)) return sizeAndHash(kept) + (isCut ? CUT_MARK : "");
  const text = isPlain ? kept.toString() : decodeText(kept, charset);
  if (isCut) return lastFrame(text.replace(/^\ufeff|\ufffd$/g, "")) + CUT_MARK;
  return lastFrame(text.replace(/^\ufeff|\r$/g, ""));
}

/** A bell, or the zeros that a crash leaves in a log, must not hide the words beside them. */
function isBinaryLine(text: string, isValidUtf8: boolean): boolean {
  return NOT_PRINTED.test(text) && isBinary(isValidUtf8 ? text.replaceAll("\0", "").padEnd(32) : text);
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

export interface LinePattern {
  test(line: string): boolean;
}

export interface LineFilter {
  match?: LinePattern | undefined;
  multiline?: boolean | LinePattern | undefined;
  select?: ((line: string) => unknown) | undefined;
}

/** The lines that one poll keeps. It takes them until it is full. */
export class Batch {
  readonly items: string[] = [];
  note: string | undefined;
  readonly filter: LineFilter;
  readonly now: number;
  readonly #signal: AbortSignal;
  #kept = 0;
  #scanned = 0;
  #limits = { lines: MAX_LINES, kept: MAX_KEPT_BYTES, scanned: MAX_SCANNED_BYTES };
  #label = "";

  constructor(filter: LineFilter, { signal, now }: { signal: AbortSignal; now: number }) {
    this.filter = filter;
    this.now = now;
    this.#signal = signal;
  }

  isFull(): boolean {
    const { lines, kept, scanned } = this.#limits;
    return this.items.length >= lines || this.#kept >= kept || this.#scanned >= scanned;
  }

  /** Gives the next of several `files` an equal share of the room that is left, and puts `label` before its lines. */
  share(files: number, label: string): void {
    const upTo = (used: number, most: number) => used + (most - used) / files;
    this.#label = label;
    this.#limits = {
      lines: upTo(this.items.length, MAX_LINES),
      kept: upTo(this.#kept, MAX_KEPT_BYTES),
      scanned: upTo(this.#scanned, MAX_SCANNED_BYTES),
    };
  }

  /** Counts bytes that were read, whether or not they gave a line. */
  scanned(bytes: number): void {
    this.#signal.throwIfAborted();
    this.#scanned += bytes;
  }

  async take(line: string): Promise<void> {
    const item = await this.#select(line);
    if (item === undefined) return;
    this.items.push(this.#label + item);
    this.#kept += Buffer.byteLength(this.#label + item);
  }

  async #select(line: string): Promise<string | undefined> {
    const { select } = this.filter;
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

/** It is asked of many lines at once, because limiting a pattern's time is costly. */
function passing(pattern: LinePattern, lines: readonly Line[]): boolean[] {
  if (!(pattern instanceof RegExp) || lines.length === 0) return lines.map(({ text }) => pattern.test(text));
  const limit = { what: "The match", fix: SIMPLIFY_PATTERN, length: 0 };
  // Unlike `test`, `search` does not start where a global pattern's last match ended.
  return timeLimited(limit, () => lines.map(({ text }) => text.search(pattern) !== -1));
}
