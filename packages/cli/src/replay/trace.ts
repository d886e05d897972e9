import { oneLine, parseTime, quote, stableJson } from "@watch/core/internal";
import { eachJsonRow, looksLikeJson } from "../input/json-rows.ts";
import { faultAt, type TextStream } from "../input/text-stream.ts";
import { eachCsvRow, type Header, possibleHeaders } from "./csv-rows.ts";
import type { Row } from "./row.ts";

/** The columns, or JSON keys, that the user named. */
export interface Fields {
  time?: string;
  state?: string;
  by?: string;
}
type Field = keyof Fields;
type Visit = (row: Row, line: number) => void;

const FIELDS = ["time", "state", "by"] as const;
const OBVIOUS = { time: ["at", "time", "timestamp"], state: ["state", "status"], by: [] };

/**
 * Visits each row of a CSV or JSON trace, in the file's order. Without `by`, all belong to `watch`.
 * Throws a `WatchError` at the first bad one.
 */
export async function eachTraceRow(text: TextStream, fields: Fields, watch: string, visit: Visit) {
  await (looksLikeJson(text.head) ? readJson : readCsv)(text, fields, watch, visit);
}

/** A file with a journal's keys is one, unless the user has named keys of their own. */
export function isJournal({ head }: TextStream, fields: Fields): boolean {
  const marks = [/"event"\s*:/, /"watch"\s*:/, /"wake"\s*:\s*(true|false)/];
  return FIELDS.every((field) => fields[field] === undefined) && marks.every((mark) => mark.test(head));
}

async function readCsv(text: TextStream, fields: Fields, watch: string, visit: Visit) {
  const header = findHeader(text, fields);
  if (!header) return;
  const [time = -1, state = -1, by = -1] = FIELDS.map((field) => {
    const column = find(header.cells, field, fields);
    if (column === undefined) return -1;
    const index = header.cells.indexOf(column);
    if (index === header.cells.lastIndexOf(column)) return index;
    throw faultAt(
      text.name,
      header.line,
      `two columns are called ${quote(column)}. Rename one.`,
      "bad-column",
    );
  });

  await eachCsvRow(text, header, (cells, line) => {
    const cell = (index: number) => {
      const found = cells[index];
      if (found !== undefined) return found;
      const [row, column] = [cells.join(header.delimiter), header.cells[index] ?? ""].map(quote);
      throw faultAt(text.name, line, `${row} has no ${column} cell. Complete the row, or remove it.`);
    };
    const at = timeOf(cell(time), text.name, line);
    const named = by === -1 ? watch : watchOf(cell(by), fields, text.name, line);
    visit({ at, watch: named, kind: "text", text: cell(state) }, line);
  });
}

/** The first line that has every column, or `undefined` if there is no text at all. */
function findHeader({ name, head }: TextStream, fields: Fields): Header | undefined {
  const needed = FIELDS.filter((field) => field !== "by" || fields.by !== undefined);
  let closest: { header: Header; missing: Field; score: number } | undefined;
  for (const header of possibleHeaders(head)) {
    const lacking = needed.filter((field) => find(header.cells, field, fields) === undefined);
    const [missing] = lacking;
    if (missing === undefined) return header;
    // The widest line is the likeliest header, unless another has more of the names.
    const score = -lacking.length - 1 / header.cells.filter(Boolean).length;
    if (!closest || score > closest.score) closest = { header, missing, score };
  }
  if (!closest) return undefined;
  const { header, missing } = closest;
  throw faultAt(name, header.line, lacks(header.cells, "column", missing, fields), "bad-column");
}

async function readJson(text: TextStream, fields: Fields, watch: string, visit: Visit) {
  await eachJsonRow(text, (row, line) => {
    const keys = Object.keys(row);
    const value = (key: string | undefined): unknown => (key === undefined ? key : Reflect.get(row, key));
    const required = (field: Field) => {
      const found = value(find(keys, field, fields));
      if (found === undefined) throw faultAt(text.name, line, lacks(keys, "key", field, fields));
      return found;
    };
    const spell = (found: unknown) => {
      if (typeof found === "string") return found;
      const json = stableJson(found);
      if (json.isErr()) throw faultAt(text.name, line, json.error.message);
      return json.value;
    };

    const at = timeOf(spell(required("time")), text.name, line);
    const named =
      fields.by === undefined ? watch : watchOf(spell(required("by") ?? "").trim(), fields, text.name, line);
    const error = value(match(keys, "error"));
    // Beside a state, an `error` key may be one more detail of a poll that did measure something.
    const stated = value(find(keys, "state", fields));
    if (stated === undefined ? error !== undefined && error !== null : stated === null && error) {
      visit({ at, watch: named, kind: "error", text: spell(error) }, line);
    } else {
      const state = required("state");
      visit(
        { at, watch: named, kind: typeof state === "string" ? "text" : "json", text: spell(state) },
        line,
      );
    }
  });
}

function find(names: readonly string[], field: Field, fields: Fields): string | undefined {
  const given = fields[field];
  if (given !== undefined) return match(names, given);
  for (const obvious of OBVIOUS[field]) {
    const found = match(names, obvious);
    if (found !== undefined) return found;
  }
  return undefined;
}

function match(names: readonly string[], wanted: string): string | undefined {
  if (names.includes(wanted)) return wanted;
  const plain = fold(wanted);
  return names.find((name) => fold(name) === plain);
}

function fold(name: string): string {
  return name
    .normalize()
    .toLowerCase()
    .replace(/[\s_-]+/g, " ")
    .trim();
}

function lacks(names: readonly string[], noun: string, field: Field, fields: Fields): string {
  const wanted = quote(fields[field] ?? (field === "time" && noun === "key" ? "at" : field));
  const listed = oneLine(names.filter(Boolean).map(quote).join(", "), 600) || "none";
  return `there is no ${wanted} ${noun}. Add one, or name another with --${field}. The ${noun}s are: ${listed}.`;
}

function timeOf(text: string, name: string, line: number): number {
  const at = parseTime(text);
  if (at.isErr()) throw faultAt(name, line, at.error.message, at.error.code);
  return at.value;
}

function watchOf(text: string, { by = "" }: Fields, name: string, line: number): string {
  if (text !== "") return text;
  throw faultAt(
    name,
    line,
    `${quote(by)} is empty, so the row belongs to no watch. Fill it in, or remove the row.`,
  );
}
