import { MINUTE, SECOND, toResult } from "@watch/core/internal";
import type { Five } from "@watch/measure";
import { needsAttention, readJournal, type Status } from "@watch/runtime";
import { readMeasurements } from "@watch/runtime/measuring";
import { type ShownLine, showLedger } from "../operations/ledger.ts";
import type { Project } from "../operations/project.ts";
import type { Unreadable } from "../operations/status.ts";
import { type History, historyOf, type Timeline, timelineOf } from "./timeline.ts";

export interface Details {
  ledger: ShownLine[] | undefined;
  measurements: Five | undefined;
}

export interface Row extends Status {
  history: History | undefined;
  timeline: Timeline | undefined;
  /** Read only for a watch that is open. */
  details?: Details;
}

export type Shown = Row | Unreadable;

/** The asks that can still be answered. */
export function openAsks({ openPings }: Status): Status["openPings"] {
  return openPings.filter(({ type, ended }) => type === "ask" && ended === undefined);
}

/** What is wrong, beside its health, with a watch that has not stopped for good. */
export function troublesOf({
  health,
  openPings,
  pendingWake,
  checks,
}: Status): { flag: string; words?: string }[] {
  if (health === "ended" || health === "disarmed") return [];
  const critical = openPings.filter(({ severity, ended }) => severity === "critical" && !ended);
  return [
    ...(pendingWake?.failures ? [{ flag: "handler failing", words: pendingWake.error ?? "" }] : []),
    ...critical.map(({ title, body }) => ({ flag: "critical", words: title ? `${title}: ${body}` : body })),
    ...checks.flatMap(({ check, error }) => (error ? { flag: "failing", words: `${check}: ${error}` } : [])),
    ...(checks.some(({ healthy }) => healthy === false) ? [{ flag: "unhealthy" }] : []),
  ];
}

export function isTroubled(watch: Status | Unreadable): boolean {
  return "error" in watch || needsAttention(watch) || troublesOf(watch).length > 0;
}

/** How many stale journals of closed rows one refresh reads. The rest wait for the next, so a storm cannot stall the page. */
const MAX_REREADS = 8;
const KEEP_FOR = 10 * MINUTE;

interface Cached {
  key: string;
  readAt: number;
  expiresAt: number;
  journal: Promise<{ history?: History | undefined; fault?: string }>;
}

/** A poll that finds nothing may commit, so this is steadier than the bookkeeping's version. */
const keyOf = ({ wakes, lastPass, pendingWake, checks, health }: Status) =>
  JSON.stringify([wakes, lastPass, pendingWake, checks, health]);

/**
 * Gives a function that adds what the page shows beyond status. It reads a closed row's journal again only when
 * there is news of that watch. A part that cannot be read becomes a warning on its own watch.
 */
export function snapshots(project: Project) {
  const cache = new Map<string, Cached>();

  function read(watch: Status, now: number): Cached {
    const [key, before] = [keyOf(watch), cache.get(watch.name)];
    const journal = readJournal(watch, project).then((lines) =>
      lines.isOk() ? { history: historyOf(lines.value, now) } : { fault: lines.error.message },
    );
    // The journal is written just after the bookkeeping, so news is read once more.
    const fresh = {
      key,
      readAt: now,
      expiresAt: now + (before && before.key !== key ? SECOND : KEEP_FOR),
      journal,
    };
    cache.set(watch.name, fresh);
    return fresh;
  }

  return async (
    watches: readonly (Status | Unreadable)[],
    isOpen: (name: string) => boolean,
    now: number,
  ): Promise<Shown[]> => {
    const names = new Set(watches.map(({ name }) => name));
    for (const name of cache.keys()) if (!names.has(name)) cache.delete(name);
    const stale = watches
      .flatMap((watch) => {
        const cached = cache.get(watch.name);
        if ("error" in watch || !cached) return [];
        const hasNews = cached.key !== keyOf(watch);
        return hasNews || cached.expiresAt <= now ? { watch, hasNews, readAt: cached.readAt } : [];
      })
      .sort((a, b) => Number(b.hasNews) - Number(a.hasNews) || a.readAt - b.readAt);
    const rereads = new Set(stale.slice(0, MAX_REREADS).map(({ watch }) => watch));

    const rowOf = async (watch: Status): Promise<Row> => {
      const open = isOpen(watch.name);
      const cached = open || rereads.has(watch) ? undefined : cache.get(watch.name);
      const { history, fault } = await (cached ?? read(watch, now)).journal;
      const row = withFaults(
        { ...watch, history, timeline: history && timelineOf(history, watch, now) },
        fault ? [fault] : [],
      );
      return open ? withDetails(project, row) : row;
    };
    const shown: Shown[] = [];
    for (const watch of watches) shown.push("error" in watch ? watch : await rowOf(watch));
    return shown;
  };
}

async function withDetails(project: Project, row: Row): Promise<Row> {
  const ledger = await toResult(() => showLedger(project, row.name));
  const measurements = await readMeasurements(row.name, project);
  const faults = [ledger, measurements].flatMap((part) =>
    part.isErr() && part.error.code !== "no-ledger" ? [part.error.message] : [],
  );
  const details = {
    ledger: ledger.isOk() ? ledger.value.lines : ledger.error.code === "no-ledger" ? [] : undefined,
    measurements: measurements.unwrapOr(undefined),
  };
  return withFaults({ ...row, details }, faults);
}

function withFaults(row: Row, faults: readonly string[]): Row {
  const isNew = (fault: string) => !row.warnings.some((warning) => warning.includes(fault));
  return { ...row, warnings: [...row.warnings, ...faults.filter(isNew)] };
}
