import { builtInRules } from "@watch/core/internal";
import type { LedgerHome } from "@watch/runtime/internal";
import { findRunbook, type Project } from "./project.ts";

/** A watch's ledger with its runbook's rule set. With no runbook, the built-in rules apply. */
export async function ledgerHome(project: Project, watch: string): Promise<LedgerHome> {
  const runbook = await findRunbook(project, watch);
  return { store: project.store, watch, rules: runbook?.rules ?? builtInRules };
}
