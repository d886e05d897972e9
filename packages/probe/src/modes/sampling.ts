import { type Clock, type Json, type Measured, type Reading, systemClock, toReading } from "@watch/core";
import { functionSchema, messageOf, oneLine } from "@watch/core/internal";
import { err, ok, type Result } from "neverthrow";
import * as z from "zod/mini";
import { type Every, everySchema, nextFire } from "../cadence.ts";
import type { Cadence } from "../cadence-schema.ts";
import { type Probe, poll } from "../probe.ts";

export interface SamplingOptions {
  /** Default: `"2s"`. */
  every?: Every | undefined;
  /** Where a cadence of `{ trigger }` hears its event. */
  events?: EventTarget | undefined;
  clock?: Clock | undefined;
  signal?: AbortSignal | undefined;
  /** Where commands start, and relative paths are read from. */
  dir?: string | undefined;
}

export const samplingFields = {
  every: z._default(everySchema, { kind: "interval", ms: 2000 }),
  events: z.optional(z.instanceof(EventTarget)),
  clock: z._default(z.custom<Clock>(), () => systemClock),
  signal: z.optional(z.custom<AbortSignal>()),
  dir: z.optional(z.string()),
};

export const hearsItsTrigger = z.refine<{ every: Cadence; events?: EventTarget | undefined }>(
  ({ every, events }) => every.kind !== "trigger" || events !== undefined,
  "a trigger needs `events`, the EventTarget that it is heard on",
);

/** A yes-or-no question about a sample. What it gives is checked, because it may have been typed on a command line. */
export type Predicate<Value> = (sample: Measured<Value>, previous: Measured<Value> | undefined) => unknown;
export const predicateSchema = functionSchema<Predicate<unknown>>();

type Sampling = { every: Cadence; clock: Clock } & Omit<SamplingOptions, "every" | "clock">;

/** Reads at once, and then at each time of the cadence, until the signal aborts. Reads never overlap. */
export async function* samples(
  probe: Probe,
  { every, events, clock, signal, dir }: Sampling,
): AsyncGenerator<Reading> {
  let dueAt: number | undefined = clock.now();
  let cursor: Json | undefined;
  let heard = false;
  let wakeUp: () => void = () => undefined;
  const hear = () => {
    heard = true;
    wakeUp();
  };
  const trigger = every.kind === "trigger" ? every.name : "";
  events?.addEventListener(trigger, hear);
  signal?.addEventListener("abort", hear);
  try {
    while (!signal?.aborted) {
      heard = false;
      const reading = await poll(probe, { clock, signal, dir, cursor });
      if (signal?.aborted) return;
      cursor = reading.measured ? (reading.stream ?? reading).cursor : (reading.cursor ?? cursor);
      yield await asState(reading);

      dueAt = nextFire(every, Math.min(dueAt ?? 0, clock.now()), clock.now());
      let cancel: (() => void) | undefined;
      await new Promise<void>((resolve) => {
        wakeUp = resolve;
        if (heard) resolve();
        else if (dueAt !== undefined) cancel = clock.after(dueAt - clock.now(), resolve);
      });
      cancel?.();
    }
  } finally {
    events?.removeEventListener(trigger, hear);
    signal?.removeEventListener("abort", hear);
  }
}

/** Here a stream's sample is its new items, one a line. */
async function asState(reading: Reading): Promise<Reading> {
  if (!reading.measured || !reading.stream) return reading;
  const lines = await toReading(reading.stream.items.join("\n"));
  return lines.measured ? { ...reading, text: lines.text, fingerprint: lines.fingerprint } : lines;
}

/** Runs a predicate on a sample. Anything but `true` or `false` is a fault, so that no failure ever reads as a yes. */
export function ask<Value>(
  predicate: Predicate<Value>,
  sample: Measured<Value>,
  previous: Measured<Value> | undefined,
): Result<boolean, string> {
  try {
    const answer = predicate(sample, previous);
    if (typeof answer === "boolean") return ok(answer);
    const shown = answer instanceof Promise ? "a promise" : oneLine(JSON.stringify(answer) ?? "nothing", 80);
    return err(`It gave ${shown}, which is not yes or no. Make it a comparison.`);
  } catch (thrown) {
    return err(messageOf(thrown));
  }
}
