import { toResult } from "@watch/core/internal";
import type { Five } from "@watch/measure";
import type { Status } from "@watch/runtime";
import { readMeasurements } from "@watch/runtime/measuring";
import { type ShownLine, showLedger } from "../operations/ledger.ts";
import type { Project } from "../operations/project.ts";
import type { Unreadable } from "../operations/status.ts";
import { readTimeline, type Timeline } from "./timeline.ts";

export interface Detailed extends Status {
  timeline: Timeline | undefined;
  ledger: ShownLine[] | undefined;
  measurements: Five | undefined;
}

export type Shown = Detailed | Unreadable;

export function openAsks({ openPings }: Status): Status["openPings"] {
  return openPings.filter(({ type, answered }) => type === "ask" && !answered);
}

/** Adds what the page shows beyond status. A part that cannot be read becomes a warning on its own watch. */
export async function withDetails(
  project: Project,
  watches: readonly (Status | Unreadable)[],
  now: number,
): Promise<Shown[]> {
  const shown: Shown[] = [];
  for (const watch of watches) shown.push("error" in watch ? watch : await detail(project, watch, now));
  return shown;
}

async function detail(project: Project, watch: Status, now: number): Promise<Detailed> {
  const timeline = await toResult(() => readTimeline(project.store, watch, now));
  const ledger = await toResult(() => showLedger(project, watch.name));
  const measurements = await readMeasurements(watch.name, project);
  const faults = [timeline, ledger, measurements].flatMap((part) =>
    part.isErr() && part.error.code !== "no-ledger" ? [part.error.message] : [],
  );
  const isNew = (fault: string) => !watch.warnings.some((warning) => warning.includes(fault));
  return {
    ...watch,
    warnings: [...watch.warnings, ...faults.filter(isNew)],
    timeline: timeline.unwrapOr(undefined),
    ledger: ledger.isOk() ? ledger.value.lines : ledger.error.code === "no-ledger" ? [] : undefined,
    measurements: measurements.unwrapOr(undefined),
  };
}
