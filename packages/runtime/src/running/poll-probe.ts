import type { Json, Reading } from "@watch/core";
import { metricsOf } from "@watch/measure";
import { type Probe, poll } from "@watch/probe";
import type { Run } from "./run.ts";

/** Runs one of a runbook's probes, with the watch's clock, folder and metrics. */
export function pollProbe(
  { clock, signal, options, scores, runbook }: Run,
  probe: Probe,
  cursor?: Json,
): Promise<Reading> {
  const metrics = async () => {
    const { evidence, earlier } = await scores.read(clock.now());
    return metricsOf(evidence, clock.now(), { earlier, latency: runbook.latency });
  };
  return poll(probe, { clock, signal, dir: options.host?.dir, cursor, metrics });
}

/** Yes or no from a condition's reading, or `null` if it cannot be measured. */
export function holds(reading: Reading): boolean | null {
  if (!reading.measured) return null;
  if (typeof reading.value === "boolean") return reading.value;
  return reading.exit === 0 ? true : reading.exit === 1 ? false : null;
}
