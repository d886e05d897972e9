import type { Finding } from "@watch/probe";
import type { Runbook, Status } from "@watch/runtime";
import { cronsOf } from "@watch/runtime/internal";

export function cronFindings({ every, schedules }: Runbook): Finding[] {
  const { warnings } = cronsOf(every, Object.entries(schedules));
  return warnings.map((message) => ({ level: "warn", code: "cron-aws-form", message }));
}

/** The field in which `arm` names a runbook's zones, as `status` does. */
export function cronsField({ every, schedules }: Runbook): Pick<Status, "crons"> {
  const { crons } = cronsOf(every, Object.entries(schedules));
  return crons.length > 0 ? { crons } : {};
}

export function cronNotes({ crons = [] }: Pick<Status, "crons">): string[] {
  return crons.map(
    ({ cron, zone, schedule }) => `${schedule ? `schedule ${schedule}` : "polls"}: at "${cron}" in ${zone}`,
  );
}
