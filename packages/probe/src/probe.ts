import { type Clock, failedReading, type Json, type Reading, systemClock } from "@watch/core";
import { type Cutoff, messageOf, onAbort, withinLazily } from "@watch/core/internal";

/** A way to measure one thing. It may be shared between watches, so it keeps no state that decides anything. */
export interface Probe<Value = unknown> {
  /** The command, URL or label that names what is measured. It holds no secret. */
  readonly source: string;
  /** Whether its readings are batches of new items, or sets of items, and not one state. */
  readonly kind?: "stream" | "set";
  /** In milliseconds. */
  readonly timeout: number;
  /** Present if its readings say whether they are `healthy`. */
  readonly health?:
    | {
        /** The `healthy` that it was given, so that a simulation can judge scripted values. */
        judge(value: unknown, facts: object): unknown;
        /** Turns the pings for a turn of health on or off. */
        readonly ping?: boolean | undefined;
      }
    | undefined;
  /** @internal The end of a log that is read line by line, in which the preflight looks for tracebacks. */
  readonly tail?: ((dir: string) => Promise<string[]>) | undefined;
  /** May throw or hang: `poll` turns both into a failed reading. */
  read(context: PollContext): Promise<Reading<Value>>;
}

export interface PollOptions extends Partial<Omit<PollContext, "now">> {
  clock?: Clock;
}

/**
 * Runs a probe once. It never throws, and never outlasts the probe's timeout.
 *
 * @example const reading = await poll(command("git status --short"));
 */
export async function poll<Value>(probe: Probe<Value>, options: PollOptions = {}): Promise<Reading<Value>> {
  const { clock = systemClock, signal } = options;
  const now = clock.now();
  const limit = { what: "The probe", timeout: probe.timeout, clock, signal };
  let reading: Reading<Value>;
  try {
    reading = await withinLazily(limit, (cutoff) => probe.read(new LazyContext(now, options, cutoff)));
  } catch (thrown) {
    reading = failedReading(messageOf(thrown), { source: probe.source, at: now });
  }
  return probe.health && !reading.measured ? { ...reading, healthy: false } : reading;
}

/** What a probe is given for one poll. */
export interface PollContext {
  /** Aborted at the timeout, or when the watch stops. */
  readonly signal: AbortSignal;
  /** When the poll began, in milliseconds since the epoch. */
  readonly now: number;
  /** The project's folder. Commands start in it, and relative paths are read from it. */
  readonly dir?: string | undefined;
  /** The cursor of the last poll that gave one. */
  readonly cursor?: Json | undefined;
  /** Asks a stream to read to its end, and to count as `dropped` the items that one batch cannot hold. */
  readonly catchUp?: boolean | undefined;
  /** In a watch: its own measurements and spend, with `null` for unknown. */
  readonly metrics?: (() => Promise<Readonly<Record<string, number | null>>>) | undefined;
  /** @internal Whether anything will read a reading's `formerly`, which costs a second `select`. Default: yes. */
  readonly wantsFormer?: (() => boolean) | undefined;
}

/** Calls a listener when the poll is cut off, or at once if it has been. It may give a function that stops listening. */
export type OnCutoff = (listener: (reason: unknown) => void) => (() => void) | undefined;

/** The context that `poll` makes. Its signal is made when it is first read. */
export class LazyContext implements PollContext {
  declare readonly signal: AbortSignal;
  readonly now: number;
  readonly dir: PollContext["dir"];
  readonly cursor: PollContext["cursor"];
  readonly catchUp: PollContext["catchUp"];
  readonly metrics: PollContext["metrics"];
  readonly wantsFormer: PollContext["wantsFormer"];
  readonly #cutoff: Cutoff;

  /** An own property, so that a probe that wraps another can spread the context. */
  static readonly #signal = {
    enumerable: true,
    get(this: LazyContext) {
      return this.#cutoff.signal;
    },
  };

  constructor(now: number, given: Omit<PollContext, "now" | "signal">, cutoff: Cutoff) {
    this.now = now;
    this.dir = given.dir;
    this.cursor = given.cursor;
    this.catchUp = given.catchUp;
    this.metrics = given.metrics;
    this.wantsFormer = given.wantsFormer;
    this.#cutoff = cutoff;
    Object.defineProperty(this, "signal", LazyContext.#signal);
  }

  /** Listens to any context, without making a signal where there is none yet. */
  static onCutoff(context: PollContext): OnCutoff {
    if (#cutoff in context) return (listener) => void context.#cutoff.listen(listener);
    const { signal } = context;
    return (listener) =>
      signal.aborted ? void listener(signal.reason) : onAbort(signal, () => listener(signal.reason));
  }
}
