import { type Ledger, orThrow, type Retired, type RuleSet, WatchError } from "@watch/core";
import { builtInRules, toResult } from "@watch/core/internal";
import type { Result } from "neverthrow";
import { requireKnown } from "../engine/documents.ts";
import {
  pruneLedger as archiveRetired,
  type LedgerLocation,
  loadHistory,
  readStoredLedger,
  reviseLedger,
} from "../engine/ledger.ts";
import { checkName } from "../model/names.ts";
import type { Store } from "../ports/store.ts";

/** What can be done to a watch's ledger from any process, whether or not the watch is running. */

export interface LedgerOptions {
  store: Store;
  /** The runbook's rule set, if it has one. */
  rules?: RuleSet<unknown> | undefined;
}

export function locationOf(watch: string, { store, rules = builtInRules }: LedgerOptions): LedgerLocation {
  return { store, rules, watch: orThrow(checkName(watch)) };
}

export const noLedger = (watch: string) =>
  new WatchError("no-ledger", `${watch} has no ledger. Check the name, or start one with editLedger.`);

/** The ledger as it now stands. `linesOf` gives its lines. It writes nothing. */
export function loadLedger(watch: string, options: LedgerOptions): Promise<Result<Ledger, WatchError>> {
  return toResult(async () => {
    const { ledger, stored } = orThrow(await readStoredLedger(locationOf(watch, options)));
    if (stored) return ledger;
    throw noLedger(watch);
  });
}

/**
 * Applies `edit` to a fresh read and saves the result, starting a ledger if there is none. `edit` runs
 * again if someone else writes first, so it must have no effects. If it refuses, nothing is written.
 *
 * @example editLedger("deploy", (ledger) => retire(ledger, "freeze", { by: "operator" }, Date.now()), { store })
 */
export async function editLedger<Edited extends { ledger: Ledger; retired: readonly Retired[] }, Refused>(
  watch: string,
  edit: (ledger: Ledger) => Result<Edited, Refused>,
  options: LedgerOptions,
): Promise<Result<Edited, Refused | WatchError>> {
  return (await toResult(() => reviseLedger(locationOf(watch, options), edit))).andThen((edited) => edited);
}

/** Moves retired lines to the archive, as a quiet pass does. `archives` says how many went to each of its documents. */
export function pruneLedger(
  watch: string,
  options: LedgerOptions,
): Promise<Result<{ pruned: number; archives: Record<string, number> }, WatchError>> {
  return toResult(async () => {
    orThrow(await loadLedger(watch, options));
    const archives = await archiveRetired(locationOf(watch, options));
    return { pruned: Object.values(archives).reduce((sum, lines) => sum + lines, 0), archives };
  });
}

/**
 * The Markdown of every line that has left a ledger: each day's archive, oldest first, and then what
 * is retired and not yet pruned. It writes nothing.
 *
 * @example distil(ledger, orThrow(await loadLedgerHistory("deploy", { store })))
 */
export function loadLedgerHistory(
  watch: string,
  options: LedgerOptions,
): Promise<Result<string[], WatchError>> {
  return toResult(async () => {
    const location = locationOf(watch, options);
    await requireKnown(location.store, watch);
    return loadHistory(location);
  });
}
