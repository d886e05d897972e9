import { createLedger, type DraftBasics, orThrow, renderLedger, toReading } from "@watch/core";
import { recordDraft } from "@watch/core/internal";
import { type Checks, defineWatch, type Runbook, type Skill } from "@watch/runtime";
import { isSkill } from "@watch/runtime/internal";
import type { SimulateOptions } from "./options.ts";
import { Simulation } from "./simulation.ts";

/**
 * Starts a runbook, or a skill by itself, on a virtual clock, and runs its first poll and pass. No probe, sink or
 * intervention really runs unless `allow` says so. It needs no fake timers and no cleaning up.
 *
 * @example
 * const sim = await simulate(deploy, { checks: { deploy: "BUILDING" }, conditions: { migrating: true } });
 * sim.set({ deploy: "ERROR" });
 * await sim.advance("2m");
 */
export async function simulate<Given extends Checks, Condition extends string, Deps>(
  given: Runbook<Given, Condition, Deps> | Skill<Given, unknown, Condition>,
  options: NoInfer<SimulateOptions<Given, Condition, Deps>> = {},
): Promise<Simulation<Given, Condition>> {
  const runbook = asRunbook(given);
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

/** A skill is tried as a runbook that extends it and adds nothing. */
export function asRunbook(given: Runbook | Skill): Runbook {
  return isSkill(given)
    ? defineWatch({ name: given.name, description: given.description, extends: [given] })
    : given;
}

function ledgerOf({ name, rules }: Runbook, lines: readonly DraftBasics[], now: Date): string {
  return renderLedger(
    lines.reduce(
      (ledger, line) => orThrow(recordDraft(ledger, line, now, rules)).ledger,
      createLedger(name, rules),
    ),
  );
}
