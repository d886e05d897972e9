import { formatDuration, orThrow } from "@watch/core";
import {
  type Board,
  type Briefing,
  beginPass,
  endPass,
  type JournalLine,
  type PassEnding,
  type Runbook,
} from "@watch/runtime";
import { type Project, requireRunbook } from "./project.ts";

type Shown<Reading> = Reading extends unknown ? Omit<Reading, "raw" | "fingerprint" | "formerly"> : never;
export type ShownReading = Shown<Board[string]>;

export interface Begun extends Omit<Briefing, "board"> {
  board: Record<string, ShownReading>;
  actions: ShownAction[];
}

/** A declared action, as an agent needs to know it. */
export interface ShownAction {
  name: string;
  description?: string | undefined;
  subjects?: string[] | undefined;
  limit?: number | undefined;
  per?: string | undefined;
  takesInput: boolean;
  /** Whether each run needs the operator's yes. */
  approval: boolean;
}

export interface Ended {
  /** The id of the wake that is now told, if there was one. */
  told: string | null;
  quiet: boolean;
  nextWake: string | null;
  /** The keys to resolve that no open ping had. It is absent if there are none. */
  notOpen?: string[];
}

/** Makes a listener for what an operation journals on a watch. */
export type Listen = (runbook: Runbook) => (line: JournalLine) => void;

/** Does the steps before acting, and takes a lease. */
export async function begin(
  project: Project,
  name: string,
  { force }: { force?: boolean | undefined } = {},
  { signal, listen }: { signal?: AbortSignal; listen?: Listen } = {},
): Promise<Begun> {
  const runbook = await requireRunbook(project, name);
  const briefing = orThrow(
    await beginPass(runbook, { ...project, force, signal, onEvent: listen?.(runbook) }),
  );
  const readings = Object.entries(briefing.board).map(([check, reading]) => [check, shown(reading)] as const);
  return { ...briefing, board: Object.fromEntries(readings), actions: declaredActions(runbook) };
}

export function declaredActions({ actions }: Runbook): ShownAction[] {
  return Object.entries(actions).map(([name, { description, subjects, input, limit, per, approval }]) => ({
    name,
    description,
    subjects: subjects && [...subjects],
    limit,
    per: per === undefined ? undefined : formatDuration(per),
    takesInput: input !== undefined,
    approval: Boolean(approval),
  }));
}

/** `raw` is all that the probe gave, before `select` and masks narrowed it. */
function shown(reading: Board[string]): ShownReading {
  if (!reading.measured) return reading;
  const { raw: _raw, fingerprint: _fingerprint, formerly: _formerly, ...rest } = reading;
  return rest;
}

interface Ending extends Omit<PassEnding, "spend"> {
  spend?: { usd: number | string; model?: string | undefined } | undefined;
}

/** Does the steps after acting, and marks the wake told. */
export async function end(
  project: Project,
  name: string,
  { board, quiet, followUp, token, resolve, traps, lesson, spend: given }: Ending = {},
  { listen }: { listen?: Listen } = {},
): Promise<Ended> {
  const runbook = await requireRunbook(project, name);
  const spend = given && { usd: given.usd, model: given.model ?? "unknown" };
  return orThrow(
    await endPass(
      runbook,
      { board, quiet, followUp, token, resolve, traps, lesson, spend },
      { ...project, onEvent: listen?.(runbook) },
    ),
  );
}
