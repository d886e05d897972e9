import { ok, type Result } from "neverthrow";
import { fail, type WatchError } from "../error.ts";
import { BUILT_IN_CLASSES, type LineClass } from "../ledger/classes.ts";
import {
  type Block,
  LEDGER_FORMAT,
  type Ledger,
  MAX_LEDGER_BYTES,
  type Place,
  type Section,
} from "../ledger/ledger.ts";
import { MAX_LINE_BYTES } from "../ledger/line.ts";
import { exceedsBytes, quote } from "../text.ts";
import { headingReader } from "./headings.ts";
import { unescapeText } from "./inline.ts";
import { readLine } from "./read-line.ts";
import { scan, splitRows, type Token } from "./scan.ts";
import { isStray, strayFinder } from "./strays.ts";

const FORMAT_MARK = /^\ufeff?<!-- watch-ledger format: (\d+) -->/m;
/** A line that forbids something stands, wherever it was typed. */
const STRAY: Place = { kind: "standing", class: null, exempt: true, inWakePrompt: true };
const TITLE = /^ledger\s*:\s*(.*)$/is;

/**
 * Reads `ledger.md`. Text that is not understood is kept, and reported by `lintLedger`. It fails
 * only for a file that is not a ledger at all, is past a limit, or is of a newer format.
 *
 * @example parseLedger(text, rules).map(linesOf)
 */
export function parseLedger(
  text: string,
  rules: { classes: readonly LineClass[] } = { classes: BUILT_IN_CLASSES },
): Result<Ledger, WatchError> {
  return checkWhole(text).andThen(() => parseUnlimited(text, rules));
}

/** For a ledger in the middle of an edit, whose size is judged when the edit is done. */
export function parseUnlimited(
  text: string,
  { classes }: { classes: readonly LineClass[] },
): Result<Ledger, WatchError> {
  const placeOf = headingReader(classes);
  const readBlock = blockReader(classes);
  let section: Section = { heading: "", place: null, blocks: [] };
  const sections = [section];
  let findStrays = strayFinder(null);
  let name: string | undefined;

  for (const token of scan(text)) {
    if (token.type === "heading") {
      name ??= TITLE.exec(token.title)?.[1];
      section = { heading: token.raw, place: placeOf(token), blocks: [] };
      sections.push(section);
      findStrays = strayFinder(section.place);
    } else if (token.type === "bullet" && exceedsBytes(token.raw, MAX_LINE_BYTES)) {
      return lineTooLong(text, token.raw);
    } else {
      for (const part of findStrays(token)) section.blocks.push(readBlock(part, section.place));
    }
  }
  if (!sections.some(({ place }) => place && place.kind !== "protocol")) {
    return damaged("has no Standing or Situational heading");
  }
  const newline = /\r\n|\r|\n/.exec(text)?.[0];
  return ok<Ledger>({
    format: LEDGER_FORMAT,
    name: unescapeText(name ?? ""),
    newline: newline === "\r\n" || newline === "\r" ? newline : "\n",
    sections,
  });
}

function checkWhole(text: string): Result<void, WatchError> {
  if (exceedsBytes(text, MAX_LEDGER_BYTES)) {
    return fail("ledger-too-large", "The ledger is over the limit of 32 MiB. Move lines out of it by hand.");
  }
  const format = Number(FORMAT_MARK.exec(text)?.[1] ?? LEDGER_FORMAT);
  if (format > LEDGER_FORMAT) {
    const message = `The ledger is in format ${format}, which is newer than this version reads (${LEDGER_FORMAT}). Upgrade watch.`;
    return fail("newer-format", message);
  }
  if (text.trim() === "") return damaged("is empty");
  if (text.includes("\0")) return damaged("holds binary data");
  const long = text.length > MAX_LINE_BYTES && splitRows(text).find((row) => row.length > MAX_LINE_BYTES);
  return long ? lineTooLong(text, long) : ok(undefined);
}

function damaged(how: string): Result<never, WatchError> {
  return fail(
    "damaged-ledger",
    `The ledger ${how}. Restore it from a copy, or delete it and add its lines again.`,
  );
}

function lineTooLong(text: string, raw: string): Result<never, WatchError> {
  const number = splitRows(text.slice(0, text.indexOf(raw))).length + 1;
  return fail("line-too-long", `Line ${number} of the ledger is over the limit of 16 KiB. Shorten it.`);
}

/** Returns a reader to be given each block in turn. It keeps keys unique. */
function blockReader(classes: readonly LineClass[]) {
  const copies = new Map<string, number>();
  let pastTitle = false;

  return (token: Exclude<Token, { type: "heading" }>, under: Place | null): Block => {
    const { raw } = token;
    pastTitle ||= under !== null;
    const place = under?.kind !== "standing" && token.type === "bullet" && isStray(token) ? STRAY : under;
    if (token.type === "text" || place === null || place.kind === "protocol") {
      const expected = token.type === "text" ? token.quiet || !pastTitle : false;
      if (expected || place?.kind === "protocol") return { raw };
      const message = `${quote(raw.trim())} is not a ledger line, so it binds nothing. Make it a bullet under a class's heading.`;
      return { raw, faults: [{ code: "not-understood", message }] };
    }

    const lineClass = classes.find(({ name }) => name === place.class);
    const { line, faults } = readLine(token, { ...place, kind: place.kind }, lineClass);
    const written = line.key;
    while (copies.has(line.key)) {
      copies.set(written, (copies.get(written) ?? 1) + 1);
      line.key = `${written}~${copies.get(written)}`;
    }
    copies.set(line.key, 1);
    if (line.key !== written) {
      const message = `The key ${quote(written)} is used above, so this line is read as ${quote(line.key)}. Give it a key of its own.`;
      faults.push({ code: "duplicate-key", message });
    }
    return faults.length > 0 ? { raw, line, faults } : { raw, line };
  };
}
