import { linesOf, orThrow, WatchError } from "@watch/core";
import {
  intervene as carryOut,
  defineWatch,
  type Intervention,
  type InterventionResult,
  type Runbook,
  readStatus,
} from "@watch/runtime";
import { requireLedger } from "./ledger.ts";
import { findRunbook, type Project, requireWatch } from "./project.ts";
import { runArgv } from "./run-argv.ts";
import { hasRun } from "./status.ts";

export interface CommandIntervention extends Omit<Intervention, "final"> {
  /** A program and its arguments. No shell reads them. */
  command: readonly string[];
  /** Who approved an ending that is meant to be final. */
  approvedBy?: string | undefined;
  /** The pass that it belongs to. */
  token?: string | undefined;
}

export interface Intervened {
  outcome: InterventionResult["outcome"];
  reason: string;
  /** The key of the prohibition, or the rule, that refused it. */
  by?: string;
  code?: string;
}

/** Runs a command in the project's folder, unless something forbids it. An abort ends it, and leaves the outcome unknown. */
export async function intervene(
  project: Project,
  name: string,
  { command: [program, ...args], approvedBy, token, ...rest }: CommandIntervention,
  { signal }: { signal?: AbortSignal } = {},
): Promise<Intervened> {
  if (!program) throw new WatchError("usage", "The command is empty. Give a program and its arguments.");
  const runbook = (await findRunbook(project, name)) ?? (await emptyRunbook(project, name));
  const intervention = { ...rest, final: approvedBy === undefined ? undefined : { approvedBy } };
  const work = (stop: AbortSignal) => runArgv(program, args, project.dir, stop);
  const result = orThrow(await carryOut(runbook, intervention, work, { ...project, signal, token }));
  return result.outcome === "done" ? { outcome: result.outcome, reason: result.reason } : result;
}

/** Stands in where there is only a ledger. Put in the place of a real runbook, it would drop that one's checks and lines. */
async function emptyRunbook(project: Project, name: string): Promise<Runbook> {
  await requireWatch(project, name);
  const ledger = await requireLedger(project, name);
  const declares = linesOf(ledger).some((line) => line.kind === "standing" && line.source === "runbook");
  if (!declares && !hasRun(orThrow(await readStatus({ name }, project)))) return defineWatch({ name });
  throw new WatchError(
    "runbook-elsewhere",
    `${name} has run from a runbook that is not in watches/, so its guards cannot be measured. Put it there as ${name}.watch.ts, .js or .json.`,
  );
}
