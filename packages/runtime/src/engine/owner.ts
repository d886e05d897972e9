import { systemClock, WatchError } from "@watch/core";
import { onAbort, toWatchError, within } from "@watch/core/internal";
import { adopt, endedError, goneWake } from "../decide/arming.ts";
import { deliveryDueAt, releaseDueAt } from "../decide/pings.ts";
import { clockWentBack } from "../decide/rewind.ts";
import type { Bookkeeping } from "../model/bookkeeping.ts";
import type { Runbook } from "../model/runbook.ts";
import { environmentOf, type RunOptions, shieldListeners } from "../ports/options.ts";
import { type Claim, type Claimant, fencedError } from "../ports/store.ts";
import { Scheduler, type Task } from "./scheduler.ts";
import { createRun, type Run } from "./watch.ts";
import { Writer } from "./writer.ts";

/** How a watch came to stop. */
export type Ending =
  { event: "done" | "ended" | "gone" | "stopped" } | { event: "failed"; error: WatchError };

/** How a way of running a watch differs from the other. The decisions do not. */
export interface Mode {
  /** How long making the deps may take. Default: the runbook's timeout. */
  startWithin?: number | undefined;
  tasks(run: Run): Task[];
  /** Nothing is running, and nothing is due yet. */
  idle?(nextAt: number | undefined): void;
  /** Trouble that trying again may cure. */
  failed(error: WatchError, run: Run): void;
}

/** Owns one watch, and does whatever falls due until it is stopped. */
export class Owner implements Claimant {
  readonly done: Promise<Ending>;
  readonly #stopping = new AbortController();
  #finish: (ending: Ending) => void = () => undefined;
  #held: { claim: Claim; run: Run; tasks: Scheduler; unlisten(): void } | undefined;
  #stale = false;

  constructor() {
    this.done = new Promise((resolve) => {
      this.#finish = resolve;
    });
  }

  async start(runbook: Runbook, asked: RunOptions, mode: Mode): Promise<Run> {
    const given = shieldListeners(asked);
    const { store, clock = systemClock, onEvent } = given;
    for (const sink of runbook.sinks) sink.check?.(environmentOf(given));
    const limit = {
      what: "Making the deps",
      timeout: mode.startWithin ?? runbook.timeout,
      clock,
      signal: given.signal,
    };
    const makesDeps = given.deps === undefined && !given.ack && runbook.deps;
    const options = makesDeps ? { ...given, deps: await within(limit, () => makesDeps()) } : given;

    const claim = await store.claim(runbook.name, this);
    if ("owner" in claim)
      throw new WatchError(
        "owned",
        `${runbook.name} is already running in ${claim.owner}. Stop that one first.`,
      );
    try {
      const writer = await Writer.open({
        store,
        watch: runbook.name,
        clock,
        epoch: claim.epoch,
        onError: given.onError,
        onEvent,
        onChange: () => this.#changed(),
      });
      const run = createRun(runbook, options, writer, this.#stopping.signal);
      const { end } = writer.book;
      if (end && (end.event === "gone" || !isSending(run))) throw endedError(runbook.name, end);
      await writer.update((book, now) => ({
        book: withoutBrake(takeOver(adopt(book, runbook, now), claim)),
      }));

      const failed = (error: WatchError) =>
        FATAL.includes(error.code) ? void this.stop({ event: "failed", error }) : mode.failed(error, run);
      const idle = (nextAt: number | undefined) => {
        // A watch that has ended stays until its last pings are out.
        if (writer.book.end && !isSending(run)) void this.stop({ event: writer.book.end.event });
        else mode.idle?.(nextAt);
      };
      const tasks = new Scheduler([this.#refreshTask(run), ...mode.tasks(run)], clock, { failed, idle });
      this.#held = { claim, run, tasks, unlisten: onAbort(options.signal, () => void this.stop()) };
      if (options.signal?.aborted) void this.stop();
      tasks.pump();
      return run;
    } catch (thrown) {
      await claim.release();
      throw thrown;
    }
  }

  signOfLife() {
    const book = this.#held?.run.writer.book;
    return book?.polledAt == null
      ? undefined
      : { polls: book.polls, polledAt: book.polledAt, nextPollAt: book.nextPollAt };
  }

  changed(): void {
    this.#stale = true;
    this.pump();
  }

  lost(): void {
    if (this.#held) void this.stop({ event: "failed", error: fencedError(this.#held.run.writer.watch) });
  }

  pump(): void {
    this.#held?.tasks.pump();
  }

  /** `why` is what a running `act` finds as the reason of its signal. */
  async stop(
    ending: Ending = { event: "stopped" },
    why = new WatchError("stopped", "The watch was stopped."),
  ): Promise<Ending> {
    if (!this.#held || this.#stopping.signal.aborted) return this.done;
    const { claim, run, tasks, unlisten } = this.#held;
    const { writer, options, clock, runbook } = run;
    const closed = tasks.close();
    this.#stopping.abort(why);
    unlisten();
    await closed;

    let outcome = ending;
    try {
      const { end } = writer.book;
      if (end?.event === "gone") {
        await within({ what: "The handler", timeout: runbook.timeout, clock }, (signal) =>
          options.onWake?.(goneWake(writer.watch, end), { signal }),
        );
      }
      if (ending.event !== "failed") await writer.save();
    } catch (thrown) {
      outcome = { event: "failed", error: toWatchError(thrown) };
    }
    await claim.release().catch((thrown) => options.onError?.(toWatchError(thrown)));
    this.#finish(outcome);
    return outcome;
  }

  /** Takes in what other processes have committed, and notices a clock that has gone back. */
  #refreshTask({ writer, clock }: Run): Task {
    return {
      dueAt: (now) => (this.#stale || clockWentBack(writer.book, now) ? now : undefined),
      run: async () => {
        this.#stale = false;
        await writer.refresh().catch((thrown) => {
          this.#stale = true;
          throw thrown;
        });
        if (clockWentBack(writer.book, clock.now())) await writer.save();
      },
    };
  }

  #changed(): void {
    if (this.#held?.run.writer.book.end?.event === "gone") void this.stop({ event: "gone" });
    else this.pump();
  }
}

const FATAL = ["fenced", "newer-format"];

function isSending({ writer, runbook, clock }: Run): boolean {
  return (
    releaseDueAt(writer.book, clock.now()) !== undefined ||
    runbook.sinks.some((sink) => deliveryDueAt(writer.book, sink) !== undefined)
  );
}

/** The last owner is gone, and so is any attempt that it was running or had handed over. An agent's pass goes on. */
function takeOver(book: Bookkeeping, { predecessor }: Claim): Bookkeeping {
  const counted =
    predecessor && predecessor.polls > book.polls
      ? { ...book, polls: predecessor.polls, polledAt: predecessor.polledAt }
      : book;
  return counted.lease && counted.lease.holder !== "agent" ? { ...counted, lease: null } : counted;
}

/** The limit may have been raised since, so the next pass judges the spend afresh. */
function withoutBrake(book: Bookkeeping): Bookkeeping {
  return book.brakedUntil === null ? book : { ...book, brakedUntil: null };
}
