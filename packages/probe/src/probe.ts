import { type Clock, failedReading, type Reading, systemClock } from "@watch/core";
import { messageOf, withinLazily } from "@watch/core/internal";
import { LazyContext, type PollContext } from "./poll-context.ts";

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
  const { clock = systemClock, signal } = options;
  const now = clock.now();
  try {
    const limit = { what: "The probe", timeout: probe.timeout, clock, signal };
    return await withinLazily(limit, (cutoff) => probe.read(new LazyContext(now, options, cutoff)));
  } catch (thrown) {
    return failedReading(messageOf(thrown), { source: probe.source, at: now });
  }
}
