import { plainName } from "@watch/core/internal";
import type { Message } from "@watch/ping";
import type { JournalLine } from "@watch/runtime";

export interface InterventionRun {
  action: string;
  subject?: string | undefined;
  at: string;
  /** `unknown-outcome` while it runs, and if the process died meanwhile. */
  outcome: "done" | "failed" | "unknown-outcome";
}

/** `action` is set for an intervention, and `what` for a line's key or a ping. `by` is the prohibition's key, or the rule's code. */
export interface Refused {
  action?: string;
  subject?: string | undefined;
  what?: string;
  by: string;
  reason: string;
  at: string;
}

/** Whether a message asks to approve this action. With no subject given, it may be on any. */
export function asksToApprove(
  { type, key }: Message,
  { action, subject }: Pick<InterventionRun, "action" | "subject">,
): boolean {
  const start = ["approval", action, subject ?? []].flat().join(":");
  return type === "ask" && plainName(`${key}:`).startsWith(plainName(`${start}:`));
}

export function interventionsIn(journal: readonly JournalLine[]): InterventionRun[] {
  const runs: InterventionRun[] = [];
  for (const line of journal) {
    if (line.event !== "intervention") continue;
    const { action, subject, at, outcome } = line;
    if (outcome === "began")
      runs.push({ action, ...(subject !== undefined && { subject }), at, outcome: "unknown-outcome" });
    const last = runs.findLast((run) => run.action === action && run.subject === subject);
    if (last?.outcome === "unknown-outcome" && (outcome === "done" || outcome === "failed"))
      last.outcome = outcome;
  }
  return runs;
}

export function refusalsIn(journal: readonly JournalLine[]): Refused[] {
  return journal.flatMap((line): Refused[] => {
    if (line.event === "refused")
      return [{ what: line.what, by: line.code, reason: line.reason, at: line.at }];
    if (line.event !== "intervention" || line.outcome !== "refused") return [];
    const { action, subject, by = "", reason = "", at } = line;
    return [{ action, ...(subject !== undefined && { subject }), by, reason, at }];
  });
}
