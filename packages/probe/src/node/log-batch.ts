import { orThrow } from "@watch/core";
import { messageOf, stableJson } from "@watch/core/internal";
import { SIMPLIFY_PATTERN, timeLimited } from "../time-limit.ts";
import type { LineSink } from "./log-lines.ts";

const MAX_LINES = 1000;
const MAX_KEPT_BYTES = 1024 * 1024;
const MAX_SCANNED_BYTES = 32 * 1024 * 1024;

export interface LineFilter {
  match?: { test(line: string): boolean } | undefined;
  select?: ((line: string) => unknown) | undefined;
}

/** The lines that one poll keeps. */
export class Batch implements LineSink {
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

  scanned(bytes: number): void {
    this.#signal.throwIfAborted();
    this.#scanned += bytes;
  }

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
      // To fail the poll would stop the stream at this line for good.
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
