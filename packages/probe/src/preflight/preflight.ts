import { type Clock, formatDuration, type Measured, type Reading, systemClock } from "@watch/core";
import { codeSuffix, oneLine, quote, SECOND } from "@watch/core/internal";
import { type PollOptions, type Probe, poll } from "../probe.ts";
import { isOwnFault } from "../shape.ts";
import { adviseOn } from "./advice.ts";
import { block, type Finding, warn } from "./finding.ts";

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
/** Short enough to take ten samples. Two lines in random order keep one order through ten only once in 500 times. */
const GAP = 150;

const UNHEALTHY = "It is not healthy now, which the watch will tell once it runs.";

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
  const { clock = systemClock, dir, signal } = options;
  const { samples, reading, took } = await sample(probe, { clock, dir, ...(signal && { signal }) });
  if (!reading.measured) {
    const message = `The probe failed: ${oneLine(reading.error, 2000)}`;
    // To a check that says what is healthy, being down is news to tell, and no reason to refuse the watch.
    const isDown = probe.health && !isOwnFault(reading.error) && !signal?.aborted;
    return {
      reading,
      findings: [isDown ? warn("unhealthy", `${UNHEALTHY} ${message}`) : block("probe-failed", message)],
    };
  }
  const findings = checkWarnings(probe, reading, took, options);
  const isVolatile = samples.some(({ fingerprint }) => fingerprint !== reading.fingerprint);
  // The poll has shown that the log can be read. Only a glob, which names no one file, has no tail.
  const tail = await probe.tail?.(dir ?? ".").catch(() => []);
  const advice = adviseOn(reading, isVolatile, tail);
  if (advice && !isVolatile) findings.push(advice);
  if (isVolatile) {
    // The pattern engine is slow to import, and a steady probe never needs it.
    const { diagnoseVolatility } = await import("./volatility.ts");
    const volatile = diagnoseVolatility(samples, advice?.message);
    // Turns of health have a budget of their own, so noise cannot hide one.
    if (volatile) findings.unshift(probe.health ? { ...volatile, level: "warn" } : volatile);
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

const SHORTEST_INTERVAL = 5 * SECOND;

const FILTER = /\b(?:[ef]?grep|rg)\s((?:'[^']*'|"[^"]*"|[^|;&'"])*)/g;
const SUCCESS = /\b(?:succe\w*|ok|ready|done|pass(?:ed)?|complete\w*|finished|healthy)\b/i;
const FAILURE = /fail|error|fatal|panic|crash|exception|traceback|kill|abort|cancel|unhealthy/i;
const INVERTED = /(?:^|\s)(?:-[a-zA-Z]*v|--invert-match)/;

function intervalWarnings(every: number | undefined): Finding[] {
  if (every === undefined || every >= SHORTEST_INTERVAL) return [];
  const advice = "Use 5s or more, unless the probe is local and cheap.";
  return [warn("short-interval", `An interval of ${formatDuration(every)} loads what it watches. ${advice}`)];
}

/** What is doubtful about a check that can be read. `took` is its slowest poll, in milliseconds. */
function checkWarnings(probe: Probe, reading: Measured, took: number, options: PreflightOptions): Finding[] {
  // An inbox reads nothing outside its own watch.
  if ("inbox" in probe) return [];
  const { source } = probe;
  const { every, others = {} } = options;
  const findings: Finding[] = [];
  if (reading.healthy === false && !reading.hiddenFailure) {
    const state = `${quote(oneLine(reading.text, 80))}${codeSuffix(reading)}`;
    findings.push(warn("unhealthy", `${UNHEALTHY} It reads ${state}. If that is good, correct \`healthy\`.`));
  }
  if (reading.stderr !== undefined) {
    const what = reading.hiddenFailure
      ? "A stage of the pipeline failed, and the exit code hides it"
      : `The command failed${codeSuffix(reading)}`;
    const advice = "Correct the command, or give `expect` to make this a failed poll.";
    findings.push(warn("command-failed", `${what}. ${advice} stderr: ${oneLine(reading.stderr, 2000)}`));
  }
  const warnings = [reading, ...(reading.set?.values() ?? [])].flatMap(({ warnings = [] }) => warnings);
  for (const message of new Set(warnings)) findings.push(warn("doubtful-reading", message));
  if (!reading.stream && reading.healthy === undefined && reading.text.trim() === "") {
    const advice = "Check that it prints something when there is news.";
    findings.push(warn("empty-output", `The output is empty, as a broken probe's would be. ${advice}`));
  }
  if (matchesOnlySuccess(source)) {
    const advice = "Match the failures too, as in grep -E 'done|error|failed'.";
    const message = `The filter matches only success, so a crash looks the same as still running. ${advice}`;
    findings.push(warn("success-only", message));
  }
  if (every !== undefined && took >= every) {
    const times = `${formatDuration(Math.ceil(took))}, and the interval is ${formatDuration(every)}`;
    findings.push(warn("slow-probe", `A poll took ${times}. Lengthen the interval, or probe less.`));
  }
  for (const [watch, sources] of Object.entries(others)) {
    if (!sources.some((other) => other.trim() === source.trim())) continue;
    const message = `The watch ${quote(watch)} has the same probe, so one change would wake twice. Keep one.`;
    findings.push(warn("duplicate-probe", message));
  }
  return findings;
}

function matchesOnlySuccess(source: string): boolean {
  return [...source.matchAll(FILTER)].some(
    ([, filter = ""]) => SUCCESS.test(filter) && !FAILURE.test(filter) && !INVERTED.test(filter),
  );
}
