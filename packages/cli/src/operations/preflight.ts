import { orThrow, WatchError } from "@watch/core";
import { hideIn, own, secretHider } from "@watch/core/internal";
import { cronPreflight, type Every, type Finding } from "@watch/probe";
import { parseCadence, usualInterval } from "@watch/probe/internal";
import { gatherCronFacts, preflight as tryChecks } from "@watch/probe/node";
import type { Runbook } from "@watch/runtime";
import type { JsonRunbook } from "@watch/runtime/node";
import { runbookFromJson, watchedSources } from "@watch/runtime/node/internal";
import { cronFindings } from "./crons.ts";
import { type Project, requireRunbook } from "./project.ts";
import { redactProbe } from "./redact-probe.ts";
import { idleSinkFindings, sinkFindings } from "./sinks.ts";

export const UNNAMED = "probe";

export interface Examined {
  findings: Finding[];
  /** What each check that could be read gave. */
  states: Record<string, string>;
}

export interface PreflightInput {
  /** With no `definition`, the watch whose runbook is tried. */
  name?: string | undefined;
  definition?: JsonRunbook | undefined;
  /** Adds the checks for a host's scheduler. `every` defaults to the runbook's. */
  cron?: { every?: Every | undefined; prompt?: string | undefined; tasks?: number | undefined } | undefined;
}

export function isBlocked({ findings }: Examined): boolean {
  return findings.some(({ level }) => level === "block");
}

/** Tries a watch before it is armed. It writes nothing. */
export async function preflight(
  project: Project,
  input: PreflightInput,
  signal?: AbortSignal,
): Promise<Examined> {
  const { name, definition, cron } = input;
  const runbook = await runbookOf(project, input);
  if (!runbook && !cron)
    throw new WatchError(
      "usage",
      "Say what to try: a watch's name, --probe, --url, --file, --log or --cron.",
    );
  const cadence = cron?.every === undefined ? runbook?.every : orThrow(parseCadence(cron.every));
  const { findings, states } = runbook
    ? await examine(project, runbook, { name, definition, signal })
    : { findings: [], states: {} };
  if (!cron) return { findings, states };
  const every = cadence?.kind === "interval" ? cadence.ms : undefined;
  const facts = { ...(await gatherCronFacts({ dir: project.dir })), ...cron, every };
  return { findings: [...findings, ...cronPreflight(facts)], states };
}

async function runbookOf(
  project: Project,
  { name, definition }: PreflightInput,
): Promise<Runbook | undefined> {
  if (definition) return runbookFromJson(definition, name ?? UNNAMED, project.dir);
  return name === undefined ? undefined : requireRunbook(project, name);
}

/** What can be found without a poll, and so is said even when the preflight is skipped. */
export function runbookFindings(runbook: Runbook): Finding[] {
  return [...cronFindings(runbook), ...sinkFindings(runbook), ...idleSinkFindings(runbook)];
}

/** The watch called `name` is the one being replaced, so it is no duplicate. */
export async function examine(
  { dir, store }: Project,
  runbook: Runbook,
  { name, definition, signal }: Omit<PreflightInput, "cron"> & { signal?: AbortSignal | undefined },
): Promise<Examined> {
  const others = Object.entries(await watchedSources(dir, store)).filter(([watch]) => watch !== name);
  const checks = Object.entries(runbook.checks).map(
    ([check, probe]) => [check, redactProbe(probe, own(definition?.checks ?? {}, check))] as const,
  );
  const { findings, readings } = await tryChecks({
    checks: Object.fromEntries(checks),
    every: usualInterval(runbook.every),
    others: Object.fromEntries(others),
    dir,
    signal,
  });
  const states = Object.entries(readings).flatMap(([check, reading]) =>
    reading.measured ? [[check, reading.text] as const] : [],
  );
  const examined = {
    findings: [...findings, ...runbookFindings(runbook)],
    states: Object.fromEntries(states),
  };
  return hideIn(examined, secretHider(), ["code", "level", "check"]);
}
