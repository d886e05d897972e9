import { codeOf, MAX_OUTPUT_BYTES, quote } from "@watch/core/internal";
import { type Options, Parser } from "csv-parse";
import { parse } from "csv-parse/sync";
import { countLineFeeds, faultAt, type TextStream } from "../input/text-stream.ts";

const DELIMITERS = [",", ";", "\t", "|"];
const MAX_TITLE_LINES = 100;
const MAX_HEADER_LINES = 10;

const LENIENT: Options = {
  record_delimiter: "\n",
  trim: true,
  relax_quotes: true,
  relax_column_count: true,
  max_record_size: MAX_OUTPUT_BYTES,
};

export interface Header {
  line: number;
  delimiter: string;
  cells: string[];
}

/** Every way to read one of the first lines as the header, from the top down. */
export function* possibleHeaders(head: string): Generator<Header> {
  const lines = head.split("\n", MAX_TITLE_LINES);
  const declared = /^"?sep=(.)/i.exec(head)?.[1];
  for (let index = declared ? 1 : 0; index < lines.length; index++) {
    const text = lines.slice(index, index + MAX_HEADER_LINES).join("\n");
    for (const delimiter of declared ? [declared] : DELIMITERS) {
      const cells = firstRecord(text, delimiter);
      if (cells.some(Boolean)) yield { line: index + 1, delimiter, cells };
    }
  }
}

function firstRecord(text: string, delimiter: string): string[] {
  try {
    return parse(text, { ...LENIENT, delimiter, to: 1 })[0] ?? [];
  } catch {
    return [];
  }
}

/** Takes records as they are parsed. A stream's buffer would drop those just before an error. */
class RecordParser extends Parser {
  readonly records: string[][] = [];

  override push(record: string[] | null): boolean {
    if (record) this.records.push(record);
    return true;
  }
}

/**
 * Visits the trimmed cells of each row under a header, with the line it starts on. Empty rows, a
 * closing Markdown fence and repeats of the header are left out. Throws a `WatchError` at the first row that is not CSV.
 */
export async function eachCsvRow(
  { name, head, pieces }: TextStream,
  header: Header,
  visit: (cells: string[], line: number) => void,
): Promise<void> {
  const parser = new RecordParser({ ...LENIENT, delimiter: header.delimiter });
  // Each error also reaches the callback of the write that caused it.
  parser.on("error", () => {});
  const names = header.cells.map((cell) => cell.toLowerCase());
  const isHeader = (cells: string[]) => names.every((text, at) => text === (cells[at] ?? "").toLowerCase());
  const tooLong = "the row runs past the limit of 16 MiB. Close any open quote in it, or shorten it.";
  let line = header.line;

  async function feed(send: (done: (error?: unknown) => void) => void) {
    const error = await new Promise(send);
    for (const record of parser.records.splice(0)) {
      const cells = record.map((cell) => cell.trim());
      if (cells.some(Boolean) && !isHeader(cells) && cells[0] !== "```") {
        const extra = cells.length > names.length ? cells.slice(names.length).find(Boolean) : undefined;
        if (extra) {
          const fix = `Put quotes around any cell that holds ${JSON.stringify(header.delimiter)}.`;
          throw faultAt(name, line, `${quote(extra)} is past the header's last column. ${fix}`);
        }
        visit(cells, line);
      }
      line += record.reduce((lines, cell) => lines + countLineFeeds(cell), 1);
    }
    if (!error) return;
    const badQuote =
      'a quoted cell is not closed properly. End it with ", and write a quote inside it as "".';
    throw faultAt(name, line, codeOf(error) === "CSV_MAX_RECORD_SIZE" ? tooLong : badQuote);
  }

  let titles = head.split("\n", header.line - 1).reduce((length, title) => length + title.length + 1, 0);
  let unbroken = 0;
  for await (const piece of pieces) {
    // The parser's own limit does not count delimiters or padding.
    unbroken = piece.includes("\n") ? piece.length - piece.lastIndexOf("\n") - 1 : unbroken + piece.length;
    if (unbroken > MAX_OUTPUT_BYTES) throw faultAt(name, line, tooLong);
    await feed((done) => parser.write(piece.slice(titles), done));
    titles = Math.max(0, titles - piece.length);
  }
  await feed((done) => parser.end(done));
}
