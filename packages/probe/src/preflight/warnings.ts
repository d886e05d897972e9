import { formatDuration, type Measured } from "@watch/core";
import { quote, SECOND } from "@watch/core/internal";
import { type Finding, warn } from "./finding.ts";

const SHORTEST_INTERVAL = 5 * SECOND;

const FILTER = /\b(?:[ef]?grep|rg)\s((?:'[^']*'|"[^"]*"|[^|;&'"])*)/g;
const SUCCESS = /\b(?:succe\w*|ok|ready|done|pass(?:ed)?|complete\w*|finished|healthy)\b/i;
const FAILURE = /fail|error|fatal|panic|crash|exception|traceback|kill|abort|cancel|unhealthy/i;
const INVERTED = /(?:^|\s)(?:-[a-zA-Z]*v|--invert-match)/;

export function intervalWarnings(every: number | undefined): Finding[] {
  if (every === undefined || every >= SHORTEST_INTERVAL) return [];
  const advice = "Use 5s or more, unless the probe is local and cheap.";
  return [warn("short-interval", `An interval of ${formatDuration(every)} loads what it watches. ${advice}`)];
}

export interface CheckFacts {
  readonly source: string;
  readonly reading: Measured;
  /** The slowest poll, in milliseconds. */
  readonly took: number;
  readonly every: number | undefined;
  readonly others: Readonly<Record<string, readonly string[]>>;
}

/** What is doubtful about a check that can be read. */
export function checkWarnings({ source, reading, took, every, others }: CheckFacts): Finding[] {
  const findings: Finding[] = [];
  if (!reading.stream && reading.text.trim() === "") {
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
