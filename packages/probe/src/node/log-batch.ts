import { orThrow } from "@watch/core";
import { messageOf, stableJson } from "@watch/core/internal";

const MAX_LINES = 1000;
const MAX_KEPT_BYTES = 1024 * 1024;

export interface LinePattern {
  test(line: string): boolean;
}

export interface LineFilter {
  match?: LinePattern | undefined;
  multiline?: boolean | LinePattern | undefined;
  select?: ((line: string) => unknown) | undefined;
}

/** The lines that one poll keeps. It takes them until it is full, or its time is up. */
export class Batch {
  readonly items: string[] = [];
  note: string | undefined;
  readonly filter: LineFilter;
  readonly now: number;
  readonly #signal: AbortSignal;
  #kept = 0;
  readonly #stopAt: number;
  /** When work was last done. It starts at zero, so that each file gets somewhere however late its turn comes. */
  #workedAt = 0;
  #limits: { lines: number; kept: number; stopAt: number };
  #label = "";

  /** `stopAt` is a time of `performance.now()`, since reading takes real time whatever clock the watch runs on. */
  constructor(filter: LineFilter, { signal, now }: { signal: AbortSignal; now: number }, stopAt: number) {
    this.#stopAt = stopAt;
    this.#limits = { lines: MAX_LINES, kept: MAX_KEPT_BYTES, stopAt };
    this.filter = filter;
    this.now = now;
    this.#signal = signal;
  }

  isFull(): boolean {
    const { lines, kept, stopAt } = this.#limits;
    return this.items.length >= lines || this.#kept >= kept || this.#workedAt > stopAt;
  }

  /** Gives the next of several `files` an equal share of the room that is left, and puts `label` before its lines. */
  share(files: number, label: string): void {
    const upTo = (used: number, most: number) => used + (most - used) / files;
    this.#label = label;
    this.#workedAt = 0;
    this.#limits = {
      lines: upTo(this.items.length, MAX_LINES),
      kept: upTo(this.#kept, MAX_KEPT_BYTES),
      stopAt: upTo(performance.now(), this.#stopAt),
    };
  }

  /** Marks progress through a file, whether or not it gave a line. */
  advanced(): void {
    this.#signal.throwIfAborted();
    this.#workedAt = performance.now();
  }

  async take(line: string): Promise<void> {
    const item = await this.#select(line);
    if (this.filter.select) this.advanced();
    if (item === undefined) return;
    // A copy, because a slice of a string keeps the whole chunk that it was cut from in memory.
    this.items.push(structuredClone(this.#label + item));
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
