import { isAscii, isUtf8 } from "node:buffer";
import { decodeText, encodingOf, MINUTE, SECOND } from "@watch/core/internal";
import { SIMPLIFY_PATTERN, timeLimited } from "../time-limit.ts";
import { readAt } from "./file-access.ts";
import type { Batch, LinePattern } from "./log-batch.ts";
import { alwaysStartsEvent, LogEvent } from "./log-event.ts";
import { LiteralSearch, literalsOf } from "./log-literals.ts";
import type { LogFile, Place } from "./log-position.ts";
import { isBinary, lastFrame, sizeAndHash } from "./text.ts";

const MAX_LINE_BYTES = 64 * 1024;
const CHUNK_BYTES = 4 * MAX_LINE_BYTES;
const CUT_MARK = "… [cut at 64 KiB]";
/** What is read at a time while looking for a pattern's literals. */
const BLOCK_BYTES = 2 * 1024 * 1024;
/** Words that a line may be given with, although they are not in the file. */
const OWN_WORDS = ["binary data", "bytes, sha256", "cut at 64 kib"];
const LINE_FEED = 10;
const CARRIAGE_RETURN = 13;
const ESCAPE = 27;
const SPACE = 32;
const NOT_PRINTED = /\p{Cc}/u;
const NOT_PLAIN = /[^\t\n -~]/;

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
  const search = match && file.size - offset > CHUNK_BYTES ? searchFor(match) : undefined;
  let searchedTo = offset;
  const endEvent = async () => {
    const text = event && (!match || event.matched) ? event.text() : "";
    if (text !== "") await batch.take(text);
    event = undefined;
  };

  while (offset < file.size && (event || !batch.isFull())) {
    const chunk = await readAt(file.handle, offset, Math.min(CHUNK_BYTES, file.size - offset));
    const split = splitLines(chunk, encoding, skipping, finished && offset + chunk.length === file.size);
    if (split.used === 0) break;
    const matched = match && passing(match, split.lines, search);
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
    batch.advanced();
    if (event && offset - event.start > MAX_EVENT_BYTES) await endEvent();

    // Where a whole chunk had no match, the next is probably far off.
    const isBarren = !skipping && !event?.matched && !matched?.includes(true);
    if (!search || encoding.newline.length > 1 || !isBarren || offset <= searchedTo) continue;
    searchedTo = await nextCandidate(file, offset, search, batch);
    const resumeAt = multiline ? await eventStartBefore(file, offset, searchedTo, multiline) : searchedTo;
    if (resumeAt === undefined) continue;
    offset = resumeAt;
    event = undefined;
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

function searchFor(match: LinePattern): LiteralSearch | undefined {
  const literals = literalsOf(match);
  const isOwn = (text: string) => OWN_WORDS.some((words) => words.includes(text) || text.includes(words));
  return literals?.texts.every((text) => !isOwn(text.toLowerCase()))
    ? new LiteralSearch(literals)
    : undefined;
}

/** Passes over lines that cannot match, without decoding them. It gives the start of the first line that it did not rule out. */
async function nextCandidate(file: LogFile, from: number, search: LiteralSearch, batch: Batch) {
  const buffer = Buffer.allocUnsafe(BLOCK_BYTES);
  let offset = from;
  while (offset < file.size && !batch.isFull()) {
    const { bytesRead } = await file.handle.read(
      buffer,
      0,
      Math.min(BLOCK_BYTES, file.size - offset),
      offset,
    );
    const block = buffer.subarray(0, bytesRead);
    // A redrawn line loses its codes to erase, which may stand in the middle of a word.
    if (block.includes(CARRIAGE_RETURN) && block.includes(ESCAPE)) break;
    const found = search.indexIn(block);
    const ruledOut = block.lastIndexOf(LINE_FEED, found) + 1;
    offset += ruledOut;
    batch.advanced();
    if (found >= 0 || ruledOut === 0) break;
  }
  return offset;
}

/** A place shortly before `to` where an event starts, whatever came before it. Both ends are starts of lines. */
async function eventStartBefore(file: LogFile, from: number, to: number, multiline: true | LinePattern) {
  const start = Math.max(from, to - CHUNK_BYTES);
  const chunk = await readAt(file.handle, start, to - start);
  const { lines } = splitLines(chunk, { newline: Buffer.of(LINE_FEED) }, start > from, false);
  const firsts =
    multiline === true
      ? lines.map(({ text }, at) => alwaysStartsEvent(text, lines[at - 1]?.text ?? ""))
      : passing(multiline, lines);
  const first = lines[firsts.lastIndexOf(true)];
  return first && start + first.start;
}

/** The whole lines in a chunk, and how many of its bytes need not be read again. */
function splitLines(chunk: Buffer, encoding: Encoding, wasSkipping: boolean, isFinal: boolean) {
  const unit = encoding.newline.length;
  const lines: Line[] = [];
  let skipping = wasSkipping;
  let at = 0;
  // Most logs are plain ASCII, which is decoded far faster all at once.
  const plain = unit === 1 && !skipping && isAscii(chunk) ? chunk.toString("latin1") : undefined;
  if (plain !== undefined && !NOT_PLAIN.test(plain)) {
    for (
      let end = plain.indexOf("\n");
      end >= 0 && end - at <= MAX_LINE_BYTES;
      end = plain.indexOf("\n", at)
    ) {
      lines.push({ text: plain.slice(at, end), start: at });
      at = end + 1;
    }
  }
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

/** It is asked of many lines at once, because limiting a pattern's time is costly. */
function passing(pattern: LinePattern, lines: readonly Line[], search?: LiteralSearch): boolean[] {
  if (!(pattern instanceof RegExp) || lines.length === 0)
    return lines.map(({ text }) => search?.isIn(text) !== false && pattern.test(text));
  const limit = { what: "The match", fix: SIMPLIFY_PATTERN, length: 0 };
  // Unlike `test`, `search` does not start where a global pattern's last match ended.
  return timeLimited(limit, () => lines.map(({ text }) => text.search(pattern) !== -1));
}
