import { type Ledger, linesOf } from "../ledger/ledger.ts";
import type { StandingLine } from "../ledger/line.ts";
import { binds, type Conditions, forbids } from "./binding.ts";

/**
 * The first standing line that binds and refuses an action, if any does. A condition that is not given binds.
 *
 * @example forbiddenBy(ledger, { action: "rollback" }, { migrating: true })?.text
 */
export function forbiddenBy(
  ledger: Ledger,
  intended: { action: string; subject?: string | undefined },
  conditions: Conditions = {},
): StandingLine | undefined {
  return linesOf(ledger)
    .filter((line) => line.kind === "standing")
    .find((line) => binds(line, conditions) && forbids(line, intended));
}
