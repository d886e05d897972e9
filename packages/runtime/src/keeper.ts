import { type Clock, systemClock, WatchError } from "@watch/core";
import { toWatchError } from "@watch/core/internal";
import type { Environment } from "@watch/ping";
import { adopt, endedError, goneWake } from "./arming.ts";
import type { Bookkeeping } from "./bookkeeping.ts";
import { Books } from "./books.ts";
import { deliverNext, deliveryDueAt } from "./delivery.ts";
import type { JournalLine } from "./journal.ts";
import { type Lane, Lanes } from "./lanes.ts";
import { passDueAt, runPass, type WakeHandler } from "./pass/run-pass.ts";
import { Poller } from "./polling.ts";
import { clockWentBack } from "./rewind.ts";
import type { Run } from "./run.ts";
import type { Runbook } from "./runbook.ts";
import type { Claim, Claimant, Store } from "./store/store.ts";

export interface RunOptions {
  store: Store;
  clock?: Clock;
  /** Stops the watch cleanly. */
  signal?: AbortSignal;
  /** Where commands start, and relative paths are read from. */
  dir?: string;
  /** Where sinks find their secrets. Default: the process's environment. */
  env?: Environment;
  /** Handles each wake, before `act` if there is one. If it throws, the wake is retried. */
  onWake?: WakeHandler;
  /** Hears each line as it is journaled. */
  onEvent?: (line: JournalLine) => void;
  /** Hears of trouble that the watch will outlast, such as a full disk. */
  onError?: (error: WatchError) => void;
}

/** How a watch came to stop. */
export type Ending =
  { event: "done" | "ended" | "gone" | "stopped" } | { event: "failed"; error: WatchError };

/** Owns one watch, and does whatever falls due until it is stopped. */
export class Keeper implements Claimant {
  readonly done: Promise<Ending>;
  readonly #stopping = new AbortController();
  #finish: (ending: Ending) => void = () => undefined;
  #held: { claim: Claim; run: Run; lanes: Lanes } | undefined;
  #stale = false;

  constructor(
    private readonly runbook: Runbook,
    private readonly options: RunOptions,
  ) {
    this.done = new Promise((resolve) => {
      this.#finish = resolve;
    });
  }

  async start(prepare: (book: Bookkeeping, now: number) => Bookkeeping): Promise<void> {
    const { runbook, options } = this;
    const { store, clock = systemClock, dir, onEvent, env = globalThis.process?.env ?? {} } = options;
    for (const sink of runbook.sinks) sink.check?.(env);

    const claim = await store.claim(runbook.name, this);
    if ("owner" in claim)
      throw new WatchError(
        "owned",
        `${runbook.name} is already running in ${claim.owner}. Stop that one first.`,
      );
    try {
      const books = await Books.open({
        store,
        watch: runbook.name,
        clock,
        epoch: claim.epoch,
        onEvent,
        onChange: () => this.#changed(),
      });
      const { end, pings } = books.book;
      if (end && (end.event === "gone" || pings.outbox.every(({ refused }) => refused)))
        throw endedError(runbook.name, end);
      await books.update((book, now) => ({
        book: prepare(takeOver(adopt(book, runbook, now), claim), now),
        lazy: books.exists && adopt(book, runbook, now) === book,
      }));

      const run = { runbook, books, dir, poller: new Poller(), signal: this.#stopping.signal };
      const lanes = new Lanes(this.#lanes(run, env), clock, {
        failed: (error) => this.#failed(error),
        idle: () => this.#idle(),
      });
      this.#held = { claim, run, lanes };
    } catch (thrown) {
      await claim.release();
      throw thrown;
    }
    options.signal?.addEventListener("abort", this.#onAbort);
    if (options.signal?.aborted) this.#onAbort();
    this.#held.lanes.pump();
  }

  signOfLife() {
    const book = this.#held?.run.books.book;
    return book?.polledAt == null
      ? undefined
      : { polls: book.polls, polledAt: book.polledAt, nextPollAt: book.nextPollAt };
  }

  changed(): void {
    this.#stale = true;
    this.#held?.lanes.pump();
  }

  async stop(ending: Ending = { event: "stopped" }): Promise<Ending> {
    if (!this.#held || this.#stopping.signal.aborted) return this.done;
    const { claim, run, lanes } = this.#held;
    this.#stopping.abort();
    this.options.signal?.removeEventListener("abort", this.#onAbort);
    await lanes.close();
    let outcome = ending;
    try {
      const { end } = run.books.book;
      if (end?.event === "gone")
        await this.options.onWake?.(goneWake(run.books.watch, end), { signal: run.signal });
      if (ending.event !== "failed") await run.books.save();
    } catch (thrown) {
      outcome = { event: "failed", error: toWatchError(thrown) };
    }
    await claim.release().catch((thrown) => this.options.onError?.(toWatchError(thrown)));
    this.#finish(outcome);
    return outcome;
  }

  #lanes(run: Run, env: Environment): Lane[] {
    const { books, poller, runbook } = run;
    const refresh = async () => {
      this.#stale = false;
      await books.refresh().catch((thrown) => {
        this.#stale = true;
        throw thrown;
      });
      if (clockWentBack(books.book, books.clock.now())) await books.save();
    };
    return [
      { dueAt: (now) => (this.#stale || clockWentBack(books.book, now) ? now : undefined), run: refresh },
      { dueAt: () => books.book.nextPollAt ?? undefined, run: () => poller.poll(run) },
      { dueAt: () => passDueAt(books.book), run: () => runPass(run, this.options.onWake) },
      ...runbook.sinks.map((sink) => ({
        dueAt: () => deliveryDueAt(books, sink),
        run: () => deliverNext(books, sink, env),
      })),
    ];
  }

  readonly #onAbort = () => void this.stop();

  #changed(): void {
    if (this.#held?.run.books.book.end?.event === "gone") void this.stop({ event: "gone" });
    else this.#held?.lanes.pump();
  }

  #failed(error: WatchError): void {
    if (error.code === "fenced" || error.code === "newer-format") void this.stop({ event: "failed", error });
    else this.options.onError?.(error);
  }

  /** A watch that has ended stays until its last pings are out. */
  #idle(): void {
    const books = this.#held?.run.books;
    const sending = books && this.runbook.sinks.some((sink) => deliveryDueAt(books, sink) !== undefined);
    if (books?.book.end && !sending) void this.stop({ event: books.book.end.event });
  }
}

/** The last owner is gone, and so is any attempt that it was running. */
function takeOver(book: Bookkeeping, { predecessor }: Claim): Bookkeeping {
  const counted =
    predecessor && predecessor.polls > book.polls
      ? { ...book, polls: predecessor.polls, polledAt: predecessor.polledAt }
      : book;
  return counted.lease ? { ...counted, lease: null } : counted;
}
