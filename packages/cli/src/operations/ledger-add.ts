import type { DraftBasics, Json, Line, Placed, Refusal } from "@watch/core";
import {
  builtInRules,
  hashText,
  hideSecrets,
  quote,
  recordDraft,
  toResult,
  unmatchedForbids,
} from "@watch/core/internal";
import type { Runbook } from "@watch/runtime";
import { sendLine } from "@watch/runtime/internal";
import { readCitedFile } from "@watch/runtime/node/internal";
import { tryEdit } from "./ledger.ts";
import { findRunbook, type Project, watchNames } from "./project.ts";

export interface OfferedLine extends DraftBasics {
  class?: string;
  fields?: Record<string, Json>;
  evidence?: string;
  /** A file in the project. */
  cites?: string;
}

interface Verdict {
  reason: string;
  /** `"ledger"`, `"plan"`, `"memory"`, a destination of the rule set, or `"dropped"`. */
  destination: string;
  code: string;
  key: string;
  class: string | null;
  warnings: string[];
}

export interface Admitted extends Verdict {
  admitted: true;
  kind: string;
  effect: Placed["effect"];
}

export interface Refused extends Verdict {
  admitted: false;
  kind: null;
  effect: null;
  line: OfferedLine;
  remedy: string;
}

const MALFORMED = new Set([
  "bad-line",
  "bad-pattern",
  "unknown-class",
  "bad-time",
  "ambiguous-date",
  "line-too-long",
]);

/** Whether a line was refused for its form, before the rules could judge it. */
export function isMalformed({ code }: Refused): boolean {
  return MALFORMED.has(code);
}

/** Offers a line to a watch's ledger, creating it if need be. A refused line changes nothing there, and comes back whole. */
export async function addLine(
  project: Project,
  watch: string,
  offered: OfferedLine,
): Promise<Admitted | Refused> {
  const runbook = await findRunbook(project, watch);
  const location = { store: project.store, watch, rules: runbook?.rules ?? builtInRules };
  const line = { ...offered, text: hideSecrets(offered.text) };
  const draft = line.cites === undefined ? line : { ...line, cites: await citation(project, line.cites) };
  const newLedger = await newLedgerWarnings(project, watch);
  // The time is taken on each attempt, so that a writer who lost a race is not left with older evidence.
  const recorded = await tryEdit(
    watch,
    (ledger) => recordDraft(ledger, draft, Date.now(), location.rules),
    location,
  );
  if (recorded.isErr()) return redirect(location, line, recorded.error);

  const { line: placed, reason, effect, warnings } = recorded.value;
  return {
    admitted: true,
    kind: placed.kindName ?? placed.kind,
    reason,
    destination: "ledger",
    code: "admitted",
    effect,
    key: placed.key,
    class: placed.class,
    warnings: [...warnings, ...newLedger, ...noEffectWarnings(placed, runbook)],
  };
}

/** A ledger needs no runbook, so a misspelt name would otherwise start one in silence. */
async function newLedgerWarnings(project: Project, watch: string): Promise<string[]> {
  const known = await watchNames(project);
  if (known.length === 0 || known.includes(watch)) return [];
  return [`This starts a new ledger, for ${watch}. The watches here are: ${known.slice(0, 20).join(", ")}.`];
}

/** Where a line will not do what its writer is likely to expect of it. */
function noEffectWarnings(line: Line, runbook: Runbook | undefined): string[] {
  if (line.kind !== "standing") return [];
  const warnings: string[] = [];
  if ((line.class === "prohibition" || line.unless) && line.forbids.length === 0 && !line.commands)
    warnings.push(
      "It names no action that it forbids and no command, so it is shown to each pass and stops nothing. To enforce it, add it again with --command 'kubectl delete' for each command to stop, or --forbids ACTION (as a tool's input: commands, forbids)" +
        `${line.exempt ? `, and --by ${line.source ?? "operator"}` : ""}.`,
    );
  for (const name of unmatchedForbids(line, runbook?.actions))
    warnings.push(
      `It forbids ${quote(name)}, which is none of the runbook's actions: ${Object.keys(runbook?.actions ?? {}).join(", ")}.`,
    );
  if (runbook && line.while !== undefined && !Object.hasOwn(runbook.conditions, line.while))
    warnings.push(`The runbook has no condition ${quote(line.while)}, so it is never measured.`);
  return warnings;
}

async function citation({ dir }: Project, file: string): Promise<{ path: string; hash: string }> {
  const { path, text } = readCitedFile(dir, file);
  return { path, hash: await hashText(text) };
}

/** Sends a refused line where the rules say that it belongs. */
async function redirect(
  location: Parameters<typeof sendLine>[0],
  line: OfferedLine,
  refusal: Refusal,
): Promise<Refused> {
  const { code, message, remedy, destination } = refusal;
  const candidate = { key: line.key, text: line.text, class: line.class, fields: line.fields ?? {} };
  const sent = await toResult(() => sendLine(location, destination, candidate, Date.now()));
  return {
    admitted: false,
    kind: null,
    reason: message.slice(0, message.length - remedy.length).trim(),
    destination: sent.isOk() ? destination : "dropped",
    code,
    effect: null,
    key: line.key,
    class: line.class ?? null,
    warnings: sent.isOk() ? [] : [`It could not be sent to ${destination}: ${sent.error.message}`],
    line,
    remedy,
  };
}
