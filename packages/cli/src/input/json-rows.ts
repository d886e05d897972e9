import { type ParsedTokenInfo, Tokenizer, TokenizerError, TokenType } from "@streamparser/json";
import type { WatchError } from "@watch/core";
import { jsonOrNothing, MAX_DEPTH, MAX_OUTPUT_BYTES, quote } from "@watch/core/internal";
import { faultAt, type TextStream } from "./text-stream.ts";

const TOO_DEEP = `the row is nested deeper than the limit of ${MAX_DEPTH} levels. Flatten it, or remove it.`;
const TOO_LONG = "the row runs past the limit of 16 MiB. Close it, or shorten it.";
const UNCLOSED = 'the array never ends. Check that the file is whole, and close it with "]".';

/** Whether a text starts as JSON rows do. A title such as `[Export]` does not. */
export function looksLikeJson(head: string): boolean {
  return /^(?:\s*[#/`].*\n)*\s*(\{|\[\s*([{\]]|$))/.test(head);
}

/**
 * Visits each JSON object in a text, with the line it starts on. They may be one to a line, indented
 * over several, or in one array. Comments and Markdown fences between them are passed over.
 * Throws a `WatchError` at the first thing that is not such an object. With `onFault` it reports that
 * and reads on from the next line, unless the wrong row already spans several.
 */
export async function eachJsonRow(
  { name, pieces }: TextStream,
  visit: (row: object, line: number) => void,
  onFault?: (fault: WatchError) => void,
): Promise<void> {
  let line = 1;
  let rowLine = 1;
  let depth = 0;
  let arrayLine: number | undefined;
  /** The rest of this line is a comment, or has been reported. */
  let skippedLine: number | undefined;
  let source = tokenize(onToken);

  // The tokens only say where a row ends. Its value is `JSON.parse`'s, since the library drops U+FEFF from strings.
  function onToken({ token, offset }: ParsedTokenInfo) {
    if (depth === 0) {
      if (token === TokenType.LEFT_BRACE) depth = 1;
      else if (token === TokenType.LEFT_BRACKET && !arrayLine) arrayLine = line;
      else if (token === TokenType.RIGHT_BRACKET && arrayLine) arrayLine = undefined;
      else if (token !== TokenType.COMMA) throw new SyntaxError("Not a row.");
      source.drop(depth === 0 ? offset + 1 : offset);
    } else if (token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET) {
      if (depth++ > MAX_DEPTH) throw faultAt(name, rowLine, TOO_DEEP);
    } else if ((token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) && --depth === 0) {
      if (source.size(offset + 1) > MAX_OUTPUT_BYTES) throw faultAt(name, rowLine, TOO_LONG);
      visit(JSON.parse(source.text(offset + 1)), rowLine);
      source.drop(offset + 1);
      rowLine = line;
    }
  }

  /** Starts afresh, and reports the text that was left over unless it is blank or a comment. */
  function giveUpRow(canReadOn: boolean) {
    const text = source.text().trim();
    [source, depth] = [tokenize(onToken), 0];
    if (/^(#|`|\/\/|\/?$)/.test(text)) return;
    const fix = `${quote(text)} is not a whole JSON object. Correct the row, or remove it.`;
    if (!onFault || !canReadOn) throw faultAt(name, rowLine, fix);
    onFault(faultAt(name, rowLine, fix));
  }

  let atLineStart = true;
  for await (const piece of pieces) {
    for (const part of piece.match(/[^\n]*\n|[^\n]+/g) ?? []) {
      // One cut row of JSON Lines must not swallow the rows after it.
      if (onFault && depth > 0 && atLineStart && part.startsWith("{")) giveUpRow(true);
      if (depth === 0) rowLine = line;
      try {
        const row = depth === 0 && atLineStart ? shortRow(part) : undefined;
        if (row) visit(row, line);
        else if (line !== skippedLine) source.write(part);
      } catch (thrown) {
        if (!(thrown instanceof TokenizerError || thrown instanceof SyntaxError)) throw thrown;
        giveUpRow(rowLine === line);
        skippedLine = line;
      }
      if (source.size() > MAX_OUTPUT_BYTES) throw faultAt(name, rowLine, TOO_LONG);
      atLineStart = part.endsWith("\n");
      if (atLineStart) line++;
    }
  }
  giveUpRow(true);
  if (arrayLine) throw faultAt(name, arrayLine, UNCLOSED);
}

/** Most rows need no tokenizer: a line that is one object, and too short to pass the limit of nesting. */
function shortRow(line: string): object | undefined {
  const fits = line.length <= 2 * MAX_DEPTH && line.startsWith("{") && line.endsWith("}\n");
  const row = fits ? jsonOrNothing(line) : undefined;
  return row instanceof Object ? row : undefined;
}

/** A streaming tokenizer that keeps its input until told to drop it. Offsets are bytes from its start. */
function tokenize(onToken: (token: ParsedTokenInfo) => void) {
  const tokenizer = Object.assign(new Tokenizer({ stringBufferSize: 64 * 1024 }), { onToken });
  let kept: Buffer[] = [];
  let [dropped, written] = [0, 0];
  const joined = () => (kept.length === 1 && kept[0]) || Buffer.concat(kept);
  return {
    write(text: string) {
      const bytes = Buffer.from(text);
      kept.push(bytes);
      written += bytes.length;
      tokenizer.write(bytes);
    },
    size: (end = written) => end - dropped,
    text: (end = written) => joined().toString("utf8", 0, end - dropped),
    drop(end: number) {
      kept = [joined().subarray(end - dropped)];
      dropped = end;
    },
  };
}
