import { createLedger, type DraftBasics, orThrow, renderLedger, toReading } from "@watch/core";
import { recordDraft } from "@watch/core/internal";
import type { Checks, Runbook } from "@watch/runtime";
import type { SimulateOptions } from "./options.ts";
import { Simulation } from "./simulation.ts";

/**
 * Starts a runbook on a virtual clock, and runs its first poll and pass. No probe, sink or
 * intervention really runs unless `allow` says so. It needs no fake timers and no cleaning up.
 *
 * @example
 * const sim = await simulate(deploy, { checks: { deploy: "BUILDING" }, conditions: { migrating: true } });
 * sim.set({ deploy: "ERROR" });
 * await sim.advance("2m");
 */
export async function simulate<Given extends Checks, Condition extends string, Deps>(
  runbook: Runbook<Given, Condition, Deps>,
  options: NoInfer<SimulateOptions<Given, Condition, Deps>> = {},
): Promise<Simulation<Given, Condition>> {
  // The first hash in a process compiles WebAssembly, which takes real time.
  await toReading("");
  const simulation = new Simulation<Given, Condition>(runbook, options);
  const { ledger } = options;
  if (ledger !== undefined)
    await simulation.editLedger(() =>
      typeof ledger === "string" ? ledger : ledgerOf(runbook, ledger, simulation.now),
    );
  await simulation.start();
  await simulation.advance("0s");
  return simulation;
}

function ledgerOf({ name, rules }: Runbook, lines: readonly DraftBasics[], now: Date): string {
  return renderLedger(
    lines.reduce(
      (ledger, line) => orThrow(recordDraft(ledger, line, now, rules)).ledger,
      createLedger(name, rules),
    ),
  );
}
