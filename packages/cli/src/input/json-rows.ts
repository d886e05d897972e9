import type { WatchError } from "@watch/core";
import { MAX_DEPTH, MAX_OUTPUT_BYTES, quote } from "@watch/core/internal";
import { faultAt, type TextStream } from "./text-stream.ts";

/** Whether a text starts as JSON rows do. A title such as `[Export]` does not. */
export function looksLikeJson(head: string): boolean {
  return /^(?:\s*[#/`].*\n)*\s*(\{|\[\s*([{\]]|$))/.test(head);
}

/**
 * Visits each JSON object in a text, with the line it starts on. They may be one to a line, indented
 * over several, or in one array. Comments and Markdown fences between them are passed over.
 * Throws a `WatchError` at the first thing that is not such an object. With `onFault` it reports
 * that and reads on, and a "{" in the first column always starts a row.
 */
export async function eachJsonRow(
  { name, pieces }: TextStream,
  visit: (row: object, line: number) => void,
  onFault?: (fault: WatchError) => void,
): Promise<void> {
  let line = 1;
  let arrayLine: number | undefined;
  let rowLine = 0;
  /** What earlier pieces held of the open row. */
  let begun = "";
  let depth = 0;
  /** How many arrays are open in the row. Only braces end it, so that a missing bracket spoils no other. */
  let arrays = 0;
  let inString = false;
  let escaped = false;
  /** Whether the character before was the first slash of a comment. */
  let slash = false;
  let inComment = false;
  let previous = "";

  const malformed = (text: string) =>
    faultAt(name, rowLine, `${quote(text)} is not a whole JSON object. Correct the row, or remove it.`);
  const tooDeep = `the row is nested deeper than the limit of ${MAX_DEPTH} levels. Flatten it, or remove it.`;
  const checkLength = (text: string, bytes: number) => {
    if (bytes <= MAX_OUTPUT_BYTES) return;
    throw faultAt(
      name,
      rowLine,
      `${quote(text)} runs past the limit of 16 MiB. Close the row, or shorten it.`,
    );
  };
  const abandon = (text: string) => {
    const fault = malformed(text.trimEnd());
    if (!onFault) throw fault;
    onFault(fault);
    [begun, depth, inString, escaped] = ["", 0, false, false];
  };
  const finish = (text: string) => {
    checkLength(text, Buffer.byteLength(text));
    begun = "";
    let row: object;
    try {
      // It runs from "{" to "}", so whatever parses is an object.
      row = JSON.parse(text);
    } catch {
      return abandon(text);
    }
    visit(row, rowLine);
  };

  for await (const piece of pieces) {
    let start = 0;
    for (let at = 0; at < piece.length; at++) {
      const character = piece.charAt(at);
      if (slash && character !== "/")
        throw faultAt(name, line, 'a lone "/" is not JSON. Start a comment with "//".');
      if (onFault && depth > 0 && previous === "\n" && character === "{")
        abandon(begun + piece.slice(start, at));
      previous = character;
      if (character === "\n") {
        if (inString) abandon(begun + piece.slice(start, at));
        inComment = false;
        line++;
      } else if (inString) {
        inString = escaped || character !== '"';
        escaped = !escaped && character === "\\";
      } else if (depth > 0) {
        if (character === '"') inString = true;
        else if (character === "{") depth++;
        else if (character === "[") arrays++;
        else if (character === "]") arrays--;
        else if (character === "}" && --depth === 0) finish(begun + piece.slice(start, at + 1));
        // The row itself is no level of the values in it.
        if (depth + arrays > MAX_DEPTH + 1) throw faultAt(name, rowLine, tooDeep);
      } else if (inComment || "#/`".includes(character)) {
        slash = !inComment && character === "/";
        inComment = true;
      } else if (character === "{") {
        depth = 1;
        arrays = 0;
        start = at;
        rowLine = line;
      } else if (character === (arrayLine === undefined ? "[" : "]")) {
        arrayLine = arrayLine === undefined ? line : undefined;
      } else if (character !== "," && character.trim() !== "") {
        rowLine = line;
        abandon(piece.slice(at).split("\n", 1).join());
        inComment = true;
      }
    }
    if (depth > 0) begun += piece.slice(start);
    // No text has fewer bytes than units, and counting them at every piece would be quadratic.
    checkLength(begun, begun.length);
  }
  if (depth > 0) abandon(begun);
  if (arrayLine !== undefined) {
    throw faultAt(
      name,
      arrayLine,
      'the array never ends. Check that the file is whole, and close it with "]".',
    );
  }
}
