import { type Clock, systemClock, type WatchError } from "@watch/core";
import type { Environment } from "@watch/ping";
import type { Books } from "../books/books.ts";
import type { JournalLine, Wake } from "../books/journal.ts";
import type { LedgerHome } from "../ledger/ledger-store.ts";
import { Scores } from "../measuring/scores.ts";
import type { Runbook } from "../runbook/runbook.ts";
import type { Store } from "../store/store.ts";
import { Poller } from "./polling.ts";

/** What a pass needs from a machine that has files and processes. `@watch/runtime/node` supplies it. */
export interface Host {
  /** Where commands start, and relative paths are read from. */
  dir?: string;
  /** Reads a document that a ledger line cites. It throws for one outside the project. */
  readDocument?(path: string): string | Promise<string>;
  /** Runs a runbook's `tickCmd`. It throws if the command fails. */
  runTick?(
    command: string,
    wake: Wake,
    context: { signal: AbortSignal; log(output: string): Promise<void> },
  ): Promise<void>;
}

export interface StoreOptions {
  store: Store;
  clock?: Clock;
}

export interface RunOptions<Deps = unknown> extends StoreOptions {
  host?: Host;
  /** Stops the watch cleanly. */
  signal?: AbortSignal;
  /** What `act` gets as `pass.deps`, in place of the runbook's own. */
  deps?: Deps;
  /** Where sinks find their secrets. Default: the process's environment. */
  env?: Environment;
  /** Handles each wake, before `act` if there is one. If it throws, the wake is retried. */
  onWake?(wake: Wake, context: { signal: AbortSignal }): unknown;
  /** For an agent that acts itself: a wake is told only at `endPass`, and `act` does not run. */
  ack?: boolean;
  /** Hears each line as it is journaled. What it throws goes to `onError`. */
  onEvent?(line: JournalLine): void;
  /** Hears of trouble that the watch will outlast, such as a full disk. */
  onError?(error: WatchError): void;
}

/** What a poll or a pass has to work with. */
export interface Run {
  readonly runbook: Runbook;
  readonly options: RunOptions;
  readonly clock: Clock;
  readonly books: Books;
  readonly home: LedgerHome;
  readonly poller: Poller;
  readonly scores: Scores;
  /** Aborted when the watch stops. */
  readonly signal: AbortSignal;
}

export function createRun(runbook: Runbook, options: RunOptions, books: Books, signal: AbortSignal): Run {
  const home = { store: options.store, watch: runbook.name, rules: runbook.rules, epoch: books.epoch };
  return {
    runbook,
    options,
    clock: options.clock ?? systemClock,
    books,
    home,
    poller: new Poller(),
    scores: new Scores(home),
    signal,
  };
}

export function environmentOf({ env }: RunOptions): Environment {
  return env ?? globalThis.process?.env ?? {};
}
