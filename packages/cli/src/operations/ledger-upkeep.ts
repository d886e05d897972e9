import { type Distilled, distil, type LintFinding, lintLedger, orThrow, retire } from "@watch/core";
import { loadHistory, pruneLedger, reviseLedger } from "@watch/runtime/internal";
import { homeUnder, ledgerHome } from "./ledger-home.ts";
import { ledgerFile, requireLedger } from "./ledger-read.ts";
import { findRunbook, type Project } from "./project.ts";

export type Retirement =
  { retired: true; key: string } | { retired: false; key: string; code: string; reason: string };

/** Moves a line to `retired.md`. An exempt one goes only when `by` is its source. */
export async function retireLine(
  project: Project,
  watch: string,
  { key, by }: { key: string; by?: string | undefined },
): Promise<Retirement> {
  const home = await ledgerHome(project, watch);
  await requireLedger(home);
  const edited = await reviseLedger(home, (ledger) => retire(ledger, key, { by }, Date.now(), home.rules));
  return edited.match<Retirement>(
    () => ({ retired: true, key }),
    ({ code, message }) => ({ retired: false, key, code, reason: message }),
  );
}

/** What is wrong in a ledger, each with its line number and its fix. It writes nothing. */
export async function findFaults(
  project: Project,
  watch: string,
): Promise<{ path: string; findings: LintFinding[] }> {
  const runbook = await findRunbook(project, watch);
  const home = homeUnder(project, watch, runbook);
  const conditions = runbook && Object.keys(runbook.conditions);
  return {
    path: ledgerFile(home),
    findings: lintLedger(await requireLedger(home), Date.now(), { conditions }),
  };
}

/** Moves retired lines to the archive, and gives how many went to each of its files. */
export async function pruneRetired(
  project: Project,
  watch: string,
): Promise<{ pruned: number; archives: Record<string, number> }> {
  const home = await ledgerHome(project, watch);
  await requireLedger(home);
  const archives = await pruneLedger(home);
  return { pruned: Object.values(archives).reduce((sum, lines) => sum + lines, 0), archives };
}

/** What the pass records teach, retired and archived ones too. It writes nothing. */
export async function distilLessons(project: Project, watch: string): Promise<Distilled> {
  const home = await ledgerHome(project, watch);
  return orThrow(distil(await requireLedger(home), await loadHistory(home)));
}
