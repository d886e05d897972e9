import { awsFormWarning, type Cadence } from "@watch/probe/internal";

/** A cron expression that a watch uses, and the time zone in which it is read. */
export interface CronInUse {
  cron: string;
  zone: string;
  /** The schedule that it is for. Without one, it says when to poll. */
  schedule?: string;
}

/** A watch's cron expressions, and what is doubtful about them. */
export function cronsOf(
  every: Cadence,
  schedules: readonly (readonly [string, Cadence])[],
): { crons: CronInUse[]; warnings: string[] } {
  const crons = [[undefined, every] as const, ...schedules].flatMap(([schedule, cadence]) =>
    cadence.kind === "cron" ? { cron: cadence.cron, zone: cadence.zone, ...(schedule && { schedule }) } : [],
  );
  return { crons, warnings: crons.flatMap(({ cron }) => awsFormWarning(cron) ?? []) };
}
