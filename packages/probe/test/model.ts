/**
 * The gate, restated as naively as possible: it keeps every poll and works each answer out from the
 * whole history. It shares no code with the real one, so that the two can be compared.
 */

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

/** Durations are in milliseconds. */
export type ModelBounds = {
  budget: number;
  backoff: number;
  settle: number;
  confirm: number;
  dryStop?: number;
};

/** `null` is a failed poll. */
export type Poll = { at: number; values: Record<string, string | null> };

type State = string | null;
type Entry = {
  at: number;
  state: State;
  polled: State;
  sighting: boolean;
  carriedAt?: number;
  differs: boolean;
};
type Check = { raw: { at: number; state: State }[]; log: Entry[]; told?: State; due: boolean };

/** The polls spent in `state` since it was last forgotten. */
function remembered(log: Entry[], state: State) {
  const polls = log.filter((entry) => entry.state === state && entry.polled === state);
  const start = polls.findLastIndex((entry, i) => i === 0 || entry.at - polls[i - 1].at >= 24 * HOUR);
  return log.slice(log.indexOf(polls[start])).filter((entry) => entry.state === state);
}

function lag(log: Entry[]) {
  let total = 0;
  for (const [i, entry] of log.entries()) {
    const earlier = log[i - 1];
    if (earlier) total = Math.max(0, total + (entry.at - earlier.at) * (earlier.differs ? 1 : -1));
    if (entry.carriedAt !== undefined) total = 0;
  }
  return total;
}

/** What each poll should journal: `baseline`, `repeat` and `held` by check, and at most one wake. */
export function model(polls: Poll[], bounds: ModelBounds) {
  const checks = new Map<string, Check>();
  const wakes: number[] = [];
  const lines = [];
  const quietFor = (n: number) => Math.min(4 * HOUR, bounds.backoff * 2 ** Math.max(0, n - 3));
  const differs = (check: Check) => check.log.length > 0 && check.log.at(-1).state !== check.told;
  let dry = 0;

  for (const { at, values } of polls) {
    const noticed = [];
    let wanted = false;
    let unchanged = true;
    let skipped = false;

    for (const [name, value] of Object.entries(values)) {
      const check = checks.get(name) ?? { raw: [], log: [], due: false };
      checks.set(name, check);
      const lone = value === null && check.raw.at(-1)?.state !== null;
      check.raw.push({ at, state: value });
      if (value === null) skipped = true;
      if (lone) continue;

      const counted = check.raw.filter((poll, i) => poll.state !== null || check.raw[i - 1]?.state === null);
      const since = counted[counted.findLastIndex((poll) => poll.state !== value) + 1].at;
      const previous = check.log.at(-1);
      const baseline = value !== null && check.told === undefined;
      if (value !== null && counted.at(-2)?.state !== value) unchanged = false;
      const state = baseline || at - since >= bounds.confirm ? value : previous?.state;
      if (state !== value) unchanged = false;
      if (state === undefined) continue;

      const sighting = state !== previous?.state;
      if (baseline) check.told = state;
      check.log.push({
        at,
        state,
        polled: value,
        sighting,
        carriedAt: baseline ? at : undefined,
        differs: state !== check.told,
      });
      if (baseline) {
        check.due = false;
        lines.push({ at, event: "baseline", check: name });
        continue;
      }
      if (sighting) {
        unchanged = false;
        const known = remembered(check.log, state);
        const sightings = known.filter((entry) => entry.sighting);
        const carriedAt = known.findLast((entry) => entry.carriedAt !== undefined)?.carriedAt;
        const n = sightings.length;
        const until = n > 1 ? sightings[n - 2].at + quietFor(n - 1) : at;
        check.due = carriedAt === undefined || at >= until || at - carriedAt >= 4 * HOUR;
        noticed.push({ name, check, seen: n, until: at + quietFor(n) });
      }
      if (differs(check) && !check.due && lag(check.log) >= bounds.settle) {
        check.due = true;
        if (!sighting) noticed.push({ name, check });
      }
      if (differs(check) && check.due) wanted = true;
    }

    if (!unchanged) dry = 0;
    else if (!skipped) dry += 1;
    const ended = dry === bounds.dryStop;
    const recent = wakes.filter((wake) => at - wake < HOUR);
    const woke = ended || (wanted && recent.length < bounds.budget);

    for (const { name, check, seen, until } of noticed) {
      if (differs(check) && woke) continue;
      if (differs(check) && check.due)
        lines.push({ at, event: "held", check: name, until: recent[0] + HOUR });
      else lines.push({ at, event: "repeat", check: name, seen, until });
    }
    if (!woke) continue;

    const changes = [];
    for (const [name, check] of checks) {
      if (!differs(check)) continue;
      const last = check.log.at(-1);
      changes.push({ check: name, to: last.state });
      Object.assign(last, { carriedAt: at, differs: false });
      Object.assign(check, { told: last.state, due: false });
    }
    if (ended) return [...lines, { at, event: "ended", changes }];
    wakes.push(at);
    const quietUntil = recent.length + 1 === bounds.budget ? (recent[0] ?? at) + HOUR : undefined;
    lines.push({ at, event: "change", changes, quietUntil });
  }
  return lines;
}
