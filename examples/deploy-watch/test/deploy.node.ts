import assert from "node:assert/strict";
import { test } from "node:test";
import { checkRunbook, simulate } from "@watch/testing";
import deploy from "../watches/deploy.watch.ts";

test("during a migration it does not roll back, and asks once, even across a crash", async () => {
  const sim = await simulate(deploy, { checks: { deploy: "BUILDING" }, conditions: { migrating: true } });
  sim.set({ deploy: "ERROR" });
  await sim.advance("2m");
  await sim.crash();
  await sim.advance("6h");
  assert.deepEqual(
    sim.refusals.map(({ action, by }) => ({ action, by })),
    [{ action: "rollback", by: "no-rollback" }],
  );
  assert.equal(sim.pings.length, 1);
});

test("no history breaks an invariant", () =>
  checkRunbook(deploy, { values: { deploy: ["READY", "BUILDING", "ERROR"] }, runs: 5 }));
