import { linesOf, orThrow, WatchError } from "@watch/core";
import { printable } from "@watch/core/internal";
import {
  intervene as carryOut,
  defineWatch,
  type Intervention,
  type InterventionResult,
  type Runbook,
  readStatus,
} from "@watch/runtime";
import { requireLedger } from "./ledger.ts";
import { declaredActions, type Listen } from "./pass.ts";
import { findRunbook, type Project, requireWatch } from "./project.ts";
import { runArgv } from "./run-argv.ts";
import { hasRun } from "./status.ts";

export interface CommandIntervention extends Omit<Intervention, "final" | "command"> {
  /** A program and its arguments. No shell reads them. Without it, the runbook's action of that name runs. */
  command?: readonly string[] | undefined;
  input?: unknown;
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
  /** The id of the ask that awaits the operator's answer. */
  ping?: string | undefined;
  warnings?: readonly string[] | undefined;
}

/** Runs a declared action, or a command in the project's folder, unless something forbids it. An abort ends it, and leaves the outcome unknown. */
export async function intervene(
  project: Project,
  name: string,
  { command, approvedBy, token, ...rest }: CommandIntervention,
  { signal, listen }: { signal?: AbortSignal; listen?: Listen } = {},
): Promise<Intervened> {
  const [program, ...args] = command ?? [];
  if (command && !program)
    throw new WatchError("usage", "The command is empty. Give a program and its arguments.");
  if (command && rest.input !== undefined)
    throw new WatchError("usage", "Input is for a declared action. Give a command its data as arguments.");
  const runbook = (await findRunbook(project, name)) ?? (await emptyRunbook(project, name));
  if (!command && declaredActions(runbook).length === 0)
    throw new WatchError(
      "usage",
      `${name} declares no actions, so give the command to run, or declare the action in its runbook.`,
    );
  const intervention = { ...rest, final: approvedBy === undefined ? undefined : { approvedBy } };
  const options = { ...project, signal, token, onEvent: listen?.(runbook) };
  const result = orThrow(
    program
      ? await carryOut(
          runbook,
          { ...intervention, command: [program, ...args] },
          (stop) => runArgv(program, args, project.dir, stop),
          options,
        )
      : await carryOut(runbook, intervention, options),
  );
  if (result.outcome !== "done") return result;
  const { value, ...done } = result;
  // A declared command's output goes where that of any other does.
  if (typeof value === "string" && value.trim() !== "")
    process.stderr.write(`${printable(value.trimEnd())}\n`);
  return done;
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
