import { isAbsolute } from "node:path";
import {
  boundedRead,
  type Json,
  type Ledger,
  orThrow,
  type ReadLine,
  WatchError,
  wakePrompt,
} from "@watch/core";
import { builtInRules } from "@watch/core/internal";
import { LEDGER, type LedgerLocation, readStoredLedger } from "@watch/runtime/internal";
import type { Project } from "./project.ts";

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
  { store }: Project,
  watch: string,
  limit: { maxBytes?: number | undefined } = {},
): Promise<Shown> {
  const ledger = await requireLedger({ store, watch, rules: builtInRules });
  const { lines, omitted, safeToAct, text } = boundedRead(ledger, Date.now(), limit);
  return { lines: lines.map(toShown), omitted, safeToAct, markdown: text };
}

/** The prompt to arm for a later wake. It loads no runbook and writes nothing. */
export async function ledgerPrompt(
  { store }: Project,
  watch: string,
): Promise<{ prompt: string; path: string }> {
  const home = { store, watch, rules: builtInRules };
  const path = ledgerPath(home);
  return { prompt: wakePrompt(await requireLedger(home), { path }), path };
}

export function ledgerPath({ store, watch }: LedgerLocation): string {
  return store.locate?.(watch, LEDGER) ?? LEDGER;
}

/** The ledger's file, for a message that points into it. A database has only the document's name. */
export function ledgerFile(home: LedgerLocation): string {
  const path = ledgerPath(home);
  return isAbsolute(path) ? path : LEDGER;
}

/** The ledger under its watch's name, which a title copied or typed by hand may not give. */
export async function requireLedger(home: LedgerLocation): Promise<Ledger> {
  const { watch } = home;
  const { ledger, stored } = orThrow(await readStoredLedger(home));
  if (stored) return { ...ledger, name: watch };
  throw noLedger(home);
}

export function noLedger(home: LedgerLocation): WatchError {
  const { watch } = home;
  const path = ledgerPath(home);
  return new WatchError(
    "no-ledger",
    `${watch} has no ledger ${isAbsolute(path) ? `at ${path}` : "in the database"}. Check the name, or start one with \`watchctl ledger add ${watch}\`.`,
  );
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
    cites: standing?.cites ?? null,
    rederive: line.kind === "situational" ? line.rederive : null,
    notes: line.notes ?? [],
    exempt: standing?.exempt ?? false,
    age: line.age,
    lineNumber: line.lineNumber,
  };
}
