import { readFileSync, statSync } from "node:fs";
import { isAbsolute } from "node:path";
import {
  boundedRead,
  type Distilled,
  distil,
  type Json,
  type Ledger,
  type LintFinding,
  lintLedger,
  orThrow,
  type ReadLine,
  type Retired,
  retire,
  WatchError,
  wakePrompt,
} from "@watch/core";
import { decodeText, MAX_LEDGER_BYTES, quote } from "@watch/core/internal";
import {
  editLedger,
  exportLedger,
  importLedger,
  type LedgerOptions,
  loadLedger,
  loadLedgerHistory,
  pruneLedger,
} from "@watch/runtime";
import { LEDGER } from "@watch/runtime/internal";
import type { Result } from "neverthrow";
import { findRunbook, type Project } from "./project.ts";

/** A line with every property present, so that a script need not know its kind first. */
export interface ShownLine {
  key: string;
  class: string;
  kind: string;
  text: string;
  evidence: string | null;
  while: string | null;
  fields: Record<string, Json>;
  source: string | null;
  forbids: string[];
  commands: string[];
  unless: "approved" | null;
  cites: { path: string; hash?: string | undefined } | null;
  rederive: string | null;
  notes: string[];
  exempt: boolean;
  age: string | null;
  lineNumber: number;
}

export interface Shown {
  lines: ShownLine[];
  omitted: string[];
  safeToAct: boolean;
  /** The same lines as Markdown. This is what `maxBytes` measures. */
  markdown: string;
}

/** Reads a ledger, exempt lines first. It loads no runbook and writes nothing. */
export async function showLedger(
  project: Project,
  watch: string,
  limit: { maxBytes?: number | undefined } = {},
): Promise<Shown> {
  const ledger = await requireLedger(project, watch);
  const { lines, omitted, safeToAct, text } = boundedRead(ledger, Date.now(), limit);
  return { lines: lines.map(toShown), omitted, safeToAct, markdown: text };
}

/** The prompt to arm for a later wake. It loads no runbook and writes nothing. */
export async function ledgerPrompt(
  project: Project,
  watch: string,
): Promise<{ prompt: string; path: string }> {
  const path = ledgerPath(project, watch);
  return { prompt: wakePrompt(await requireLedger(project, watch), { path }), path };
}

export type Retirement =
  { retired: true; key: string } | { retired: false; key: string; code: string; reason: string };

/** Moves a line to `retired.md`. An exempt one goes only when `by` is its source. */
export async function retireLine(
  project: Project,
  watch: string,
  { key, by }: { key: string; by?: string | undefined },
): Promise<Retirement> {
  const options = await optionsFor(project, watch);
  await requireLedger(project, watch, options.rules);
  const edited = await tryEdit(
    watch,
    (ledger) => retire(ledger, key, { by }, Date.now(), options.rules),
    options,
  );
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
  const ledger = await requireLedger(project, watch, runbook?.rules);
  const conditions = runbook && Object.keys(runbook.conditions);
  const path = ledgerPath(project, watch);
  // A database has no file to point into, only the document's name.
  return {
    path: isAbsolute(path) ? path : LEDGER,
    findings: lintLedger(ledger, Date.now(), { conditions, actions: runbook?.actions }),
  };
}

export async function pruneRetired(project: Project, watch: string) {
  return unwrap(project, watch, await pruneLedger(watch, await optionsFor(project, watch)));
}

/** What the pass records teach, retired and archived ones too. It writes nothing. */
export async function distilLessons(project: Project, watch: string): Promise<Distilled> {
  const options = await optionsFor(project, watch);
  const ledger = await requireLedger(project, watch, options.rules);
  return orThrow(distil(ledger, orThrow(await loadLedgerHistory(watch, options))));
}

export async function exportText(project: Project, watch: string): Promise<string> {
  return unwrap(project, watch, await exportLedger(watch, await optionsFor(project, watch)));
}

export async function importFile(
  project: Project,
  watch: string,
  { file, by }: { file: string; by: string },
): Promise<{ imported: true; retired: string[] }> {
  if (by.trim() === "") throw new WatchError("usage", "--by is empty. Say on whose word it is imported.");
  const options = { ...(await optionsFor(project, watch)), by };
  const imported = (await importLedger(watch, readEdited(file), options)).mapErr(
    ({ code, message }) => new WatchError(code, `${quote(file)} was not imported. ${message}`),
  );
  return { imported: true, ...unwrap(project, watch, imported) };
}

function readEdited(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new WatchError("usage", `${quote(file)} is not a file. Check the path.`);
  // UTF-16 takes twice the room.
  if (stats.size > 2 * MAX_LEDGER_BYTES)
    throw new WatchError("too-large", `${quote(file)} is too large to be a ledger. Check the path.`);
  const text = decodeText(readFileSync(file));
  if (text.trim() === "")
    throw new WatchError("usage", `${quote(file)} is empty. Export the ledger to it, then edit it.`);
  return text;
}

export function ledgerPath({ store }: Project, watch: string): string {
  return store.locate?.(watch, LEDGER) ?? LEDGER;
}

/** The ledger under its watch's name, which a title copied or typed by hand may not give. */
export async function requireLedger(
  project: Project,
  watch: string,
  rules?: LedgerOptions["rules"],
): Promise<Ledger> {
  const loaded = await loadLedger(watch, { store: project.store, rules });
  return { ...unwrap(project, watch, loaded), name: watch };
}

/** The ledger, or `undefined` if the watch has none yet. It loads no runbook. */
export async function findLedger({ store }: Project, watch: string): Promise<Ledger | undefined> {
  const loaded = await loadLedger(watch, { store });
  return loaded.isErr() && loaded.error.code === "no-ledger"
    ? undefined
    : { ...orThrow(loaded), name: watch };
}

/** As `orThrow`, but a missing ledger is explained in the words of the command line. */
function unwrap<Value>(project: Project, watch: string, result: Result<Value, WatchError>): Value {
  if (result.isOk() || result.error.code !== "no-ledger") return orThrow(result);
  const path = ledgerPath(project, watch);
  throw new WatchError(
    "no-ledger",
    `${watch} has no ledger ${isAbsolute(path) ? `at ${path}` : "in the database"}. Check the name, or start one with \`watchctl ledger add ${watch}\`.`,
  );
}

/** The store, with the rule set of the watch's runbook if it has one. */
async function optionsFor(project: Project, watch: string): Promise<LedgerOptions> {
  return { store: project.store, rules: (await findRunbook(project, watch))?.rules };
}

/** As `editLedger`, but only a refusal by `edit` is an error value. A fault of the store throws. */
export async function tryEdit<Edited extends { ledger: Ledger; retired: readonly Retired[] }, Refused>(
  watch: string,
  edit: (ledger: Ledger) => Result<Edited, Refused>,
  options: LedgerOptions,
): Promise<Result<Edited, Refused>> {
  const edited = await editLedger(
    watch,
    (ledger) => edit(ledger).mapErr((refused) => ({ refused })),
    options,
  );
  return edited.mapErr((error) => {
    if ("refused" in error) return error.refused;
    throw error;
  });
}

function toShown(line: ReadLine): ShownLine {
  const standing = line.kind === "standing" ? line : undefined;
  return {
    key: line.key,
    class: line.class,
    kind: line.kindName ?? line.kind,
    text: line.text,
    evidence: line.kind === "standing" ? null : line.evidence,
    while: standing?.while ?? null,
    fields: line.fields,
    source: standing?.source ?? (standing?.exempt ? "operator" : null),
    forbids: standing?.forbids ?? [],
    commands: standing?.commands ?? [],
    unless: standing?.unless ?? null,
    cites: standing?.cites ?? null,
    rederive: line.kind === "situational" ? line.rederive : null,
    notes: line.notes ?? [],
    exempt: standing?.exempt ?? false,
    age: line.age,
    lineNumber: line.lineNumber,
  };
}
