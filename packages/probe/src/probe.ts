import { type Clock, failedReading, type Json, type Reading, systemClock } from "@watch/core";
import { messageOf, withinLazily } from "@watch/core/internal";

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
  /** In a watch: its own measurements and spend, with `null` for unknown. */
  readonly metrics?: (() => Promise<Readonly<Record<string, number | null>>>) | undefined;
}

/** A way to measure one thing. It may be shared between watches, so it keeps no state that decides anything. */
export interface Probe<Value = unknown> {
  /** The command, URL or label that names what is measured. It holds no secret. */
  readonly source: string;
  /** Whether its readings are batches of new items, or sets of items, and not one state. */
  readonly kind?: "stream" | "set";
  /** In milliseconds. */
  readonly timeout: number;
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
  const { clock = systemClock, signal, dir, cursor, metrics } = options;
  const now = clock.now();
  try {
    const limit = { what: "The probe", timeout: probe.timeout, clock, signal };
    return await withinLazily(limit, (source) =>
      probe.read({
        now,
        dir,
        cursor,
        metrics,
        get signal() {
          return source.signal;
        },
      }),
    );
  } catch (thrown) {
    return failedReading(messageOf(thrown), { source: probe.source, at: now });
  }
}
