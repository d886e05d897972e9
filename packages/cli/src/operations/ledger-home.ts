import { builtInRules } from "@watch/core/internal";
import type { Runbook } from "@watch/runtime";
import type { LedgerLocation } from "@watch/runtime/internal";
import { findRunbook, type Project } from "./project.ts";

/** A watch's ledger with its runbook's rule set. With no runbook, the built-in rules apply. */
export async function ledgerHome(project: Project, watch: string): Promise<LedgerLocation> {
  return homeUnder(project, watch, await findRunbook(project, watch));
}

/** The same, for a caller that has looked for the runbook already. */
export function homeUnder({ store }: Project, watch: string, runbook: Runbook | undefined): LedgerLocation {
  return { store, watch, rules: runbook?.rules ?? builtInRules };
}
