import { type Clock, systemClock } from "@watch/core";
import { nextDelivery, recordAttempt } from "./outbox.ts";
import { nextReleaseAt, release } from "./release.ts";
import { type PingRules, prepareMessage } from "./rules.ts";
import { attemptDelivery, type Environment, type Sink } from "./sink.ts";
import type { Pings } from "./state.ts";

export interface DrainOptions {
  /** Stores the state before anything is sent and after each attempt, so a crash repeats one message at most. */
  save?(pings: Pings): unknown;
  /** The wording and the guards for each message as it goes. */
  rules?: PingRules;
  clock?: Clock;
  env?: Environment;
  signal?: AbortSignal;
}

export interface Drained {
  pings: Pings;
  /** When a retry, a held ping or a reminder next falls due, if ever. */
  nextAt: number | undefined;
  /** What a guard withheld, and where the wording failed. Present if either happened. */
  warnings?: string[];
}

/**
 * Sends what is due now, one sink after another, and leaves a failure in the outbox for a later call.
 * It throws only what `save` throws. Make no other change to the state until it returns.
 *
 * @example ({ pings } = await drain(pings, [chat], { save }));
 */
export async function drain(
  before: Pings,
  sinks: readonly Sink[],
  options: DrainOptions = {},
): Promise<Drained> {
  const { save, rules = {}, clock = systemClock, signal } = options;
  // The time is read once. Otherwise a slow sink's retry could fall due during this call, and it would never
  // end.
  const began = clock.now();
  let { pings } = release(before, began);
  await save?.(pings);
  const warnings: string[] = [];
  for (const sink of sinks) {
    let next = nextDelivery(pings, sink.name);
    while (next && next.at <= began && !signal?.aborted) {
      const prepared = prepareMessage(next.delivery.message, rules);
      warnings.push(...prepared.warnings);
      const result = await attemptDelivery(sink, { ...next.delivery, message: prepared.message }, options);
      pings = recordAttempt(pings, next.delivery, result, Math.max(began, clock.now()));
      await save?.(pings);
      next = nextDelivery(pings, sink.name);
    }
  }
  const times = [
    nextReleaseAt(pings, clock.now()),
    ...sinks.map(({ name }) => nextDelivery(pings, name)?.at),
  ];
  const due = times.filter((at) => at !== undefined);
  return {
    pings,
    nextAt: due.length > 0 ? Math.min(...due) : undefined,
    ...(warnings.length > 0 && { warnings }),
  };
}
