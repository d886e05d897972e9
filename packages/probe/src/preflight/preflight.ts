import { type Clock, type Measured, type Reading, systemClock } from "@watch/core";
import { oneLine } from "@watch/core/internal";
import { type PollOptions, type Probe, poll } from "../probe.ts";
import { block, type Finding } from "./finding.ts";
import { checkWarnings, intervalWarnings } from "./warnings.ts";

export interface PreflightOptions {
  checks: Readonly<Record<string, Probe>>;
  /** The interval, in milliseconds. */
  every?: number | undefined;
  /** The sources of the probes of the other watches, by the watch's name. */
  others?: Readonly<Record<string, readonly string[]>> | undefined;
  clock?: Clock | undefined;
  dir?: string | undefined;
  signal?: AbortSignal | undefined;
}

export interface Preflight {
  readonly findings: Finding[];
  /** The last reading of each check. */
  readonly readings: Record<string, Reading>;
}

/** Over a second, so that a clock that shows only seconds has moved. */
const SPAN = 1300;
/** Short enough for ten samples, which a shuffled pair survives once in 500 times. */
const GAP = 150;

/**
 * Polls each check for about a second and a half, and finds those that would wake for noise or stay
 * silent through a failure. It never throws; an abort shows as a failed poll.
 *
 * @example const { findings } = await preflight({ checks: { clock: command("date") } });
 */
export async function preflight(options: PreflightOptions): Promise<Preflight> {
  const checked = await Promise.all(
    Object.entries(options.checks).map(async ([check, probe]) => {
      const { findings, reading } = await examine(probe, options);
      return { check, reading, findings: findings.map((finding) => ({ ...finding, check })) };
    }),
  );
  return {
    findings: [...checked.flatMap(({ findings }) => findings), ...intervalWarnings(options.every)],
    readings: Object.fromEntries(checked.map(({ check, reading }) => [check, reading])),
  };
}

async function examine(probe: Probe, options: PreflightOptions) {
  const { every, others = {}, clock = systemClock, dir, signal } = options;
  const { samples, reading, took } = await sample(probe, { clock, dir, ...(signal && { signal }) });
  if (!reading.measured) {
    return {
      reading,
      findings: [block("probe-failed", `The probe failed: ${oneLine(reading.error, 2000)}`)],
    };
  }
  const findings = checkWarnings({ source: probe.source, reading, took, every, others });
  if (samples.some(({ fingerprint }) => fingerprint !== reading.fingerprint)) {
    // The pattern engine is slow to import, and a steady probe never needs it.
    const { diagnoseVolatility } = await import("./volatility.ts");
    const volatile = diagnoseVolatility(samples);
    if (volatile) findings.unshift(volatile);
  }
  return { reading, findings };
}

async function sample(probe: Probe, options: PollOptions & { clock: Clock }) {
  const { clock } = options;
  const samples: Measured[] = [];
  let took = 0;
  // From the end of the first poll to the start of this one, whichever way the clock is set meanwhile.
  let apart = 0;
  for (;;) {
    const start = clock.now();
    const reading = await poll(probe, options);
    const spent = Math.max(0, clock.now() - start);
    took = Math.max(took, spent);
    if (reading.measured) samples.push(reading);
    if (!reading.measured || reading.stream || apart >= SPAN) return { samples, reading, took };
    await new Promise<void>((resolve) => clock.after(GAP, resolve));
    apart += GAP + (samples.length > 1 ? spent : 0);
  }
}
