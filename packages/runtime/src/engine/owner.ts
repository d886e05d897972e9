import { orThrow, systemClock, WatchError } from "@watch/core";
import { onAbort, requireHashing, toWatchError, within } from "@watch/core/internal";
import type { Sink } from "@watch/ping";
import { linkSettings } from "@watch/ping/internal";
import { adopt, endedError, goneWake, ownedBy, signOff, takeOver, withFirstBeat } from "../decide/arming.ts";
import { deliveryDueAt, releaseDueAt } from "../decide/pings.ts";
import { restored } from "../decide/reconcile.ts";
import { clockWentBack } from "../decide/rewind.ts";
import { LEDGER } from "../model/names.ts";
import type { Runbook } from "../model/runbook.ts";
import { environmentOf, type RunOptions, shieldListeners } from "../ports/options.ts";
import { type Claim, type Claimant, fencedError, type Store } from "../ports/store.ts";
import { claimWatch } from "./claim.ts";
import { takeUp } from "./ledger.ts";
import type { Meter } from "./meter.ts";
import { listen } from "./replies.ts";
import { Scheduler, type Task } from "./scheduler.ts";
import { wholeText } from "./stored-bookkeeping.ts";
import { tasksOf } from "./tasks.ts";
import { assemble, type OpenWatch } from "./watch.ts";
import { Writer } from "./writer.ts";

/** How a watch came to stop. */
export type Ending =
  | {
      event: "done" | "ended" | "gone" | "stopped";
      /** Present if `untilRearmed` stopped it. */
      rearmed?: true;
    }
  | { event: "failed"; error: WatchError };

/** How one way of running a watch differs from another. The decisions do not. */
export interface Mode {
  /** Whether it means to stay, so that the watch is dead once it has gone. Default: no. */
  longLived?: boolean;
  /** When a long-lived owner loaded its runbook. */
  loadedAt?: number;
  /** Whether a long-lived owner stops when the watch is armed again. Default: no. */
  untilRearmed?: boolean | undefined;
  /** Whether it gives way to any other owner. Such a one comes and goes, so a wake that an agent has been handed stays handed. */
  yields?: boolean | undefined;
  /** How long making the deps may take. Default: the runbook's timeout. */
  startWithin?: number | undefined;
  /** Whether to poll when the cadence next says so. Default: yes. */
  followsCadence?(): boolean;
  /** Where replies are stored and until when, if they are listened for beyond this run. */
  listening?: { store: Store; until: AbortSignal };
  /** Cuts a send short. */
  sending?: AbortSignal;
  /** Called once before any task runs, and gives the tasks to schedule. */
  prepare(watch: OpenWatch, tasks: Task[], onError: RunOptions["onError"]): Task[];
  /** Nothing is running, and nothing is due yet. */
  idle?(nextAt: number | undefined): void;
  /** Trouble that trying again may cure. Default: it goes to `onError`. */
  failed?(error: WatchError): void;
}

/** Owns one watch, and does whatever falls due until it is stopped. */
export class Owner implements Claimant {
  readonly done: Promise<Ending>;
  readonly #stopping = new AbortController();
  #finish: (ending: Ending) => void = () => undefined;
  #held:
    | {
        claim: Claim;
        writer: Writer;
        meter: Meter;
        scheduler: Scheduler;
        options: RunOptions;
        mode: Mode;
        timeout: number;
        unlisten(): void;
      }
    | undefined;
  #stale = false;
  #restored = false;

  constructor() {
    this.done = new Promise((resolve) => {
      this.#finish = resolve;
    });
  }

  async start(runbook: Runbook, asked: RunOptions, mode: Mode): Promise<OpenWatch> {
    const given = shieldListeners(asked);
    const { store, clock = systemClock, onEvent } = given;
    for (const sink of runbook.sinks) sink.check?.(environmentOf(given));
    if (runbook.sinks.length > 0) orThrow(linkSettings(environmentOf(given)));
    // Every poll hashes what it reads, so where that cannot work the watch must not start.
    await requireHashing();
    const limit = {
      what: "Making the deps",
      timeout: mode.startWithin ?? runbook.timeout,
      clock,
      signal: given.signal,
    };
    const makesDeps = given.deps === undefined && !given.ack && runbook.deps;
    const options = makesDeps ? { ...given, deps: await within(limit, () => makesDeps()) } : given;

    const claim = await claimWatch({ store, clock, signal: given.signal }, runbook.name, this, mode);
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
      const stopping = this.#stopping.signal;
      const watch = assemble(runbook, options, writer, stopping);
      const { end } = writer.book;
      if (end && (end.event === "gone" || !isSending(writer, runbook.sinks)))
        throw endedError(runbook.name, end);
      await takeUp(writer, runbook, (book, now) =>
        ownedBy(
          takeOver(
            withFirstBeat(adopt(book, runbook, now), runbook, now),
            claim.predecessor,
            mode.yields && options.ack,
          ),
          mode,
        ),
      );

      const failed = (error: WatchError) =>
        FATAL.includes(error.code)
          ? void this.stop({ event: "failed", error })
          : (mode.failed ?? options.onError)?.(error);
      const idle = (nextAt: number | undefined) => {
        // A watch that has ended stays until its last pings are out.
        if (writer.book.end && !isSending(writer, runbook.sinks))
          void this.stop({ event: writer.book.end.event });
        else mode.idle?.(nextAt);
      };
      const pollDueAt = () => (mode.followsCadence?.() === false ? null : writer.book.nextPollAt);
      const tasks = tasksOf(watch, runbook, options, pollDueAt, { stopping, sending: mode.sending });
      const scheduler = new Scheduler(
        [this.#refreshTask(writer, mode), ...mode.prepare(watch, tasks, options.onError)],
        clock,
        { failed, idle },
      );
      this.#held = {
        claim,
        writer,
        meter: watch.meter,
        scheduler,
        options,
        mode,
        timeout: runbook.timeout,
        unlisten: onAbort(options.signal, () => void this.stop()),
      };
      const listening = mode.longLived ? { store, until: stopping } : mode.listening;
      const onAnswer = (watch: string) => watch === runbook.name && this.changed();
      const { env, onError } = options;
      if (listening)
        listen(runbook.sinks, { store: listening.store, clock, env, onError, onAnswer }, listening.until);
      if (options.signal?.aborted) void this.stop();
      scheduler.pump();
      return watch;
    } catch (thrown) {
      await claim.release();
      throw thrown;
    }
  }

  get stopping(): AbortSignal {
    return this.#stopping.signal;
  }

  signOfLife() {
    const book = this.#held?.writer.book;
    return book?.polledAt == null
      ? undefined
      : { polls: book.polls, polledAt: book.polledAt, nextPollAt: book.nextPollAt };
  }

  changed(): void {
    this.#stale = true;
    this.pump();
  }

  bookkeeping(): string | undefined {
    return this.#held && wholeText(this.#held.writer.saved);
  }

  restored(): void {
    this.#restored = true;
    this.changed();
  }

  lost(): void {
    if (this.#held) void this.stop({ event: "failed", error: fencedError(this.#held.writer.watch) });
  }

  pump(): void {
    this.#held?.scheduler.pump();
  }

  /** `why` is what a running `act` finds as the reason of its signal. */
  async stop(
    ending: Ending = { event: "stopped" },
    why = new WatchError("stopped", "The watch was stopped."),
  ): Promise<Ending> {
    if (!this.#held || this.#stopping.signal.aborted) return this.done;
    const { claim, writer, meter, scheduler, options, mode, timeout, unlisten } = this.#held;
    const closed = scheduler.close();
    this.#stopping.abort(why);
    unlisten();
    await closed;

    let outcome = ending;
    try {
      const { end } = writer.book;
      if (end?.event === "gone") {
        await within({ what: "The handler", timeout, clock: writer.clock }, (signal) =>
          options.onWake?.(goneWake(writer.watch, end), {
            signal,
            brief: () => `The watch ${writer.watch} was disarmed. Do nothing more.`,
            openPings: [],
            spend: (spend) => meter.spend(undefined, spend),
          }),
        );
      }
      await meter.flush();
      if (ending.event !== "failed")
        await writer.update((book, now) => ({ book: mode.longLived ? signOff(book, now) : book }));
    } catch (thrown) {
      outcome = { event: "failed", error: toWatchError(thrown) };
    }
    await claim.release().catch((thrown) => options.onError?.(toWatchError(thrown)));
    this.#finish(outcome);
    return outcome;
  }

  /** Takes in what other processes have committed, and notices a clock that has gone back. */
  #refreshTask(writer: Writer, mode: Mode): Task {
    return {
      dueAt: (now) => (this.#stale || clockWentBack(writer.book, now) ? now : undefined),
      run: async () => {
        this.#stale = false;
        try {
          await writer.refresh();
          await this.#tellIfRestored(writer);
          // Arming again forgets who runs the watch.
          if (mode.longLived && !mode.untilRearmed && !writer.book.longLived)
            await writer.update((book) => ({ book: ownedBy(book, mode) }));
        } catch (thrown) {
          this.#stale = true;
          throw thrown;
        }
        if (clockWentBack(writer.book, writer.clock.now())) await writer.save();
      },
    };
  }

  async #tellIfRestored(writer: Writer): Promise<void> {
    if (!this.#restored) return;
    const location = writer.store.locate?.(writer.watch, LEDGER) ?? "the store";
    await writer.update((book, now) => restored(book, location, now));
    this.#restored = false;
  }

  #changed(): void {
    if (!this.#held) return;
    const { end, longLived, lease } = this.#held.writer.book;
    // A handler that is running may be in the middle of an action, so it finishes first.
    const rearmed = this.#held.mode.untilRearmed && !longLived && !end && lease?.holder !== "process";
    if (end?.event === "gone") void this.stop({ event: "gone" });
    else if (rearmed) void this.stop({ event: "stopped", rearmed });
    else this.pump();
  }
}

const FATAL = ["fenced", "newer-format"];

function isSending({ book, clock }: Writer, sinks: readonly Sink[]): boolean {
  return (
    releaseDueAt(book, clock.now()) !== undefined ||
    sinks.some((sink) => deliveryDueAt(book, sink) !== undefined)
  );
}
