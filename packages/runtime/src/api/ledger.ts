import { type Ledger, orThrow, type Retired, type RuleSet, WatchError } from "@watch/core";
import { builtInRules, toResult } from "@watch/core/internal";
import type { Result } from "neverthrow";
import { type LedgerLocation, readStoredLedger, reviseLedger } from "../engine/ledger.ts";
import { checkName } from "../model/names.ts";
import type { Store } from "../ports/store.ts";

/** What can be done to a watch's ledger from any process, whether or not the watch is running. */

export interface LedgerOptions {
  store: Store;
  /** The runbook's rule set, if it has one. */
  rules?: RuleSet<unknown> | undefined;
}

function locationOf(watch: string, { store, rules = builtInRules }: LedgerOptions): LedgerLocation {
  return { store, rules, watch: orThrow(checkName(watch)) };
}

/** The ledger as it now stands. `linesOf` gives its lines. It writes nothing. */
export function loadLedger(watch: string, options: LedgerOptions): Promise<Result<Ledger, WatchError>> {
  return toResult(async () => {
    const { ledger, stored } = orThrow(await readStoredLedger(locationOf(watch, options)));
    if (stored) return ledger;
    throw new WatchError(
      "no-ledger",
      `${watch} has no ledger. Check the name, or start one with editLedger.`,
    );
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
