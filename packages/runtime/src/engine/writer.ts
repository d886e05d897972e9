import type { Clock, WatchError } from "@watch/core";
import { sameJson, toWatchError } from "@watch/core/internal";
import type { Receipt } from "@watch/ping/internal";
import { withReceipts } from "../decide/receipts.ts";
import { rewind } from "../decide/rewind.ts";
import { type Bookkeeping, type Decision, newBookkeeping } from "../model/bookkeeping.ts";
import { type Entry, type JournalLine, serialise, stamp } from "../model/journal.ts";
import { damagedName, JOURNAL } from "../model/names.ts";
import { contendedError, fencedError, MAX_CONFLICTS, type Store, type Write } from "../ports/store.ts";
import { ReceiptLog } from "./receipts.ts";
import { bookkeepingWrites, type Loaded, loadBookkeeping } from "./stored-bookkeeping.ts";

const MAX_UNWRITTEN = 1000;

const ignore = () => undefined;

export interface WriterOptions {
  store: Store;
  watch: string;
  clock: Clock;
  /** The owner's. A process that makes only a short edit has none. */
  epoch?: number | undefined;
  onEvent?: ((line: JournalLine) => void) | undefined;
  /** Hears that the journal cannot be written, which then stops no work. Without it, that is thrown. */
  onError?: ((error: WatchError) => void) | undefined;
  /** Called after each change of the bookkeeping, whoever made it. */
  onChange?: (() => void) | undefined;
}

/** One watch's bookkeeping, held open. Every change to it goes through `update`. */
export class Writer {
  readonly store: Store;
  readonly watch: string;
  readonly clock: Clock;
  readonly epoch: number | undefined;
  readonly #options: WriterOptions;
  #book: Bookkeeping;
  /** What the store holds, as far as we know. `#book` is ahead of it by the lazy decisions. */
  #stored: Loaded;
  /** Journal lines that the store has not taken yet. They go with the next ones. */
  #unwritten: JournalLine[] = [];
  /** The series of receipts that this writer began. `#book` takes them in at its next decision. */
  #receipts: ReceiptLog | undefined;
  #turn: Promise<unknown> = Promise.resolve();

  static async open(options: WriterOptions): Promise<Writer> {
    return new Writer(options, await loadBookkeeping(options.store, options.watch));
  }

  private constructor(options: WriterOptions, stored: Loaded) {
    this.store = options.store;
    this.watch = options.watch;
    this.clock = options.clock;
    this.epoch = options.epoch;
    this.#options = options;
    this.#stored = stored;
    this.#book = stored.book ?? newBookkeeping(this.watch, this.clock.now());
  }

  get book(): Bookkeeping {
    return this.#book;
  }

  /** The bookkeeping as it was last stored, or as it now is if the store has lost it. */
  get saved(): Bookkeeping {
    return this.#withOwnReceipts(this.#stored.book ?? this.#book);
  }

  /**
   * Commits a decision. If another process committed first, it is made again on what that one left,
   * so `decide` must have no effects.
   */
  update<Made extends Decision>(decide: (book: Bookkeeping, now: number) => Made): Promise<Made> {
    return this.#untilCommitted((book, now) => this.#settle(decide(book, now), [], now));
  }

  /** The same for a decision that rests on other documents, and may change them in the same commit. */
  updateWith<Found, Made extends Decision>(steps: {
    read(): Promise<Found>;
    decide(book: Bookkeeping, found: Found, now: number): Made;
    writes(made: Made, found: Found): Promise<readonly Write[]>;
  }): Promise<Made> {
    return this.#untilCommitted(async (book, now) => {
      const found = await steps.read();
      const made = steps.decide(book, found, now);
      return this.#settle(made, await steps.writes(made, found), now);
    });
  }

  /** Gives the name of a new series of receipts, which can be added to once a decision has stored that name. */
  beginReceipts(): Promise<string> {
    return this.#inTurn(async () => {
      this.#book = this.#withOwnReceipts(this.#book);
      this.#receipts = new ReceiptLog(this.store, this.watch);
      return this.#receipts.series;
    });
  }

  /** Stores a receipt without rewriting the bookkeeping. Gives `false` if it must be recorded by a decision instead. */
  addReceipt(receipt: Receipt, epoch: number | undefined): Promise<boolean> {
    return this.#inTurn(async () => {
      const log = this.#receipts;
      const named = [this.#stored.book, this.#book].every((book) => book?.receipts?.series === log?.series);
      return log !== undefined && named && log.add(receipt, epoch);
    });
  }

  /** Takes in what other processes have committed. */
  refresh(): Promise<void> {
    return this.#inTurn(() => this.#reload());
  }

  /** Saves the lazy decisions, if there are any. */
  async save(): Promise<void> {
    await this.update((book) => ({ book }));
  }

  /** Journals at once, whether or not anything is committed. */
  async note(entries: readonly Entry[], now = this.clock.now()): Promise<void> {
    if (entries.length === 0) return;
    const { onEvent, onError } = this.#options;
    const fresh = entries.map((entry) => stamp(entry, this.watch, now));
    const lines = [...this.#unwritten.splice(0), ...fresh];
    try {
      await this.store.append(this.watch, JOURNAL, lines.map(serialise));
    } catch (thrown) {
      this.#hold(lines);
      if (!onError) throw thrown;
      onError(toWatchError(thrown));
    }
    for (const line of fresh) onEvent?.(line);
  }

  #untilCommitted<Made>(
    attempt: (book: Bookkeeping, now: number) => Promise<Made | undefined>,
  ): Promise<Made> {
    return this.#inTurn(async () => {
      for (let conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++) {
        const now = this.clock.now();
        this.#book = this.#withOwnReceipts(this.#book);
        const made = await attempt(rewind(this.#book, now), now);
        if (made) return made;
        await this.#reload();
      }
      throw contendedError(this.watch);
    });
  }

  /** Gives `undefined` if another process committed first. */
  async #settle<Made extends Decision>(
    made: Made,
    writes: readonly Write[],
    now: number,
  ): Promise<Made | undefined> {
    const { book, journal = [] } = made;
    if (made.lazy || (writes.length === 0 && this.#isSaved(book))) {
      this.#book = book === this.#book || book.at === now ? book : { ...book, at: now };
      if (journal.length > 0) await this.note(journal, now);
      return made;
    }
    const damage = await this.#commit(book, writes, now).catch((thrown) => {
      if (made.keep) {
        this.#book = book;
        this.#hold(journal.map((entry) => stamp(entry, this.watch, now)));
      }
      throw thrown;
    });
    if (!damage) return undefined;
    await this.note([...damage, ...journal], now).finally(() => this.#options.onChange?.());
    return made;
  }

  #withOwnReceipts(book: Bookkeeping): Bookkeeping {
    const log = this.#receipts;
    return log && log.series === book.receipts?.series
      ? withReceipts(book, log.receipts.slice(book.receipts.taken))
      : book;
  }

  #hold(lines: readonly JournalLine[]): void {
    this.#unwritten = [...this.#unwritten, ...lines].slice(-MAX_UNWRITTEN);
  }

  #isSaved(book: Bookkeeping): boolean {
    const { book: stored, version, damaged } = this.#stored;
    return book === stored && version !== undefined && damaged.length === 0;
  }

  /** Gives a report of each damaged document that it set aside, or `undefined` if another process committed first. */
  async #commit(decided: Bookkeeping, writes: readonly Write[], now: number) {
    const { damaged } = this.#stored;
    // An edit keeps the time of its commit, so that applying it again after a crash adds nothing to the history.
    const book = { ...decided, at: now, edits: decided.edits.map((edit) => ({ at: now, ...edit })) };
    const keptAs = (document: string) => damagedName(document, now);
    const { writes: own, texts } = await bookkeepingWrites(this.store, this.watch, book, this.#stored);
    const all: Write[] = [
      ...damaged.map(({ document, text }) => ({ document: keptAs(document), text, version: undefined })),
      ...writes,
      ...own,
    ];
    const committed = await this.store.commit(this.watch, all, this.epoch);
    if (committed.outcome === "conflict") return undefined;
    if (committed.outcome === "fenced") throw fencedError(this.watch);
    this.#book = book;
    this.#stored = { book, version: committed.versions.at(-1), texts, damaged: [] };
    return damaged.map(
      ({ document, reason }): Entry => ({
        event: "damaged",
        document,
        reason: `${reason} It is kept as ${keptAs(document)}.`,
      }),
    );
  }

  async #reload(): Promise<void> {
    const loaded = await loadBookkeeping(this.store, this.watch);
    const before = this.#stored;
    const unseen = (loaded.book?.receipts?.taken ?? 0) > (this.saved.receipts?.taken ?? 0);
    if (loaded.version === before.version && !unseen) return;
    // If the files were lost under a running watch, what it holds is the last good copy.
    if (loaded.book)
      this.#book = before.book ? withOwnPolls(loaded.book, before.book, this.#book) : loaded.book;
    this.#stored = loaded;
    this.#options.onChange?.();
  }

  #inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
    const result = this.#turn.then(work);
    this.#turn = result.then(ignore, ignore);
    return result;
  }
}

/** Keeps our unsaved polls on top of another process's commit, unless that touched the gate too. */
function withOwnPolls(theirs: Bookkeeping, base: Bookkeeping, ours: Bookkeeping): Bookkeeping {
  if (ours === base) return theirs;
  const polls = theirs.polls + ours.polls - base.polls;
  const nextPollAt = theirs.nextPollAt === base.nextPollAt ? ours.nextPollAt : theirs.nextPollAt;
  const polledAt = theirs.polledAt === base.polledAt ? ours.polledAt : theirs.polledAt;
  return {
    ...theirs,
    polls,
    nextPollAt,
    polledAt,
    gate: sameJson(theirs.gate, base.gate) ? ours.gate : theirs.gate,
  };
}
