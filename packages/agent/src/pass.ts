import type { DraftBasics, Json } from "@watch/core";
import type { ActionCall, InterventionResult, Pass, PassLine } from "@watch/runtime";

type Shared =
  | "id"
  | "now"
  | "board"
  | "actions"
  | "openPings"
  | "signal"
  | "brief"
  | "ping"
  | "resolveWith"
  | "followUp"
  | "spend"
  | "withinBudget"
  | "hop"
  | "warn";

/** The pass of any runbook. A model names actions and classes at run time, so their types are left open. */
export interface AnyPass extends Pick<Pass, Shared> {
  lines(): PassLine[];
  record(draft: DraftBasics & { class?: unknown; fields?: Record<string, Json> }): ReturnType<Pass["record"]>;
  intervene(call: ActionCall): Promise<InterventionResult>;
}
