import { WatchError } from "@watch/core";

/**
 * Where watches are kept. For each watch a store holds named text documents, such as `ledger.md`,
 * and named append-only logs. It never looks inside either, and gives back any well-formed text
 * unchanged. A method that cannot do its work rejects.
 *
 * `checkStore` in `@watch/testing` tests an implementation against all that is promised here.
 */
export interface Store {
  /** Makes the caller the watch's one owner, or says who is. A dead owner is replaced. */
  claim(watch: string, claimant: Claimant): Promise<Claim | { owner: string }>;

  load(watch: string, document: string): Promise<Stored | undefined>;

  /**
   * Writes documents if every one is still at the version given, and, where there is an `epoch`, if
   * nobody has claimed the watch since. Each write is atomic. A crash may keep the first writes
   * without the later ones, and never the other way round.
   */
  commit(watch: string, writes: readonly Write[], epoch?: number): Promise<Committed>;

  /** Adds lines, which are not empty and hold no CR or LF, to a log. A store may drop the oldest to bound a log's size. */
  append(watch: string, log: string, lines: readonly string[]): Promise<void>;

  /** A log's lines, oldest first. */
  read(watch: string, log: string): AsyncIterable<string>;

  /** The sorted names of the watches that have documents or, given a watch, of its documents. */
  list(watch?: string): Promise<string[]>;

  /** What the owner last reported through `Claimant.signOfLife`. It writes nothing. */
  signOfLife(watch: string): Promise<SignOfLife | undefined>;

  /**
   * Whether a live owner holds the watch, or `undefined` if that cannot be told. It writes nothing. Without it,
   * a watch whose process was killed shows as dead only once its polls are missed.
   */
  isOwned?(watch: string): Promise<boolean | undefined>;

  /** How a person or an agent finds a document, such as its path. */
  locate?(watch: string, document: string): string;
}

export interface Claimant {
  /** Unchanged polls are not committed. The store samples this instead, every few seconds. */
  signOfLife(): SignOfLife | undefined;
  /** To be called after anyone else may have committed to the watch. */
  changed(): void;
  /** To be called, if the store can tell, once another has taken the watch over. */
  lost?(): void;
  /** The text of the bookkeeping, for a store that can put a deleted watch back. */
  bookkeeping?(): string | undefined;
  /** To be called once the store has put a deleted watch back. */
  restored?(): void;
}

/** For a process that claims a watch only for a moment, and polls nothing. */
export const IDLE_CLAIMANT: Claimant = { signOfLife: () => undefined, changed: () => undefined };

export interface SignOfLife {
  polls: number;
  polledAt: number;
  nextPollAt: number | null;
}

export interface Claim {
  /** Greater than that of every earlier claim on this watch. */
  epoch: number;
  /** What a dead owner last reported, if the store still has it. */
  predecessor?: SignOfLife | undefined;
  release(): Promise<void>;
}

export interface Stored {
  text: string;
  /** Differs whenever the text does, whoever changed it. */
  version: string;
}

export interface Write {
  document: string;
  text: string;
  /** The version that was loaded, or `undefined` if there was no such document. */
  version: string | undefined;
}

export type Committed =
  /** The new version of each document, in the order of the writes. */
  { outcome: "committed"; versions: string[] } | { outcome: "conflict" } | { outcome: "fenced" };

export const MAX_CONFLICTS = 200;

export const fencedError = (watch: string) =>
  new WatchError("fenced", `Another process has taken over ${watch}, so this one has stopped.`);

export const contendedError = (watch: string) =>
  new WatchError("contended", `Other processes keep changing ${watch}. Try again.`);
