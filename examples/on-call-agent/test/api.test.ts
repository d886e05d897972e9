import { reading, simulate } from "@watch/testing";
import { expect, test, vi } from "vitest";
import api from "../watches/api.watch.ts";

// These tests follow the mock's script, whatever the shell has set.
vi.hoisted(() => vi.stubEnv("MODEL", ""));

const HEALTHY = reading("v41 ok", { status: 200 });
const BROKEN = reading("v42 connection pool exhausted", { status: 503 });

async function incident({ backup = false } = {}) {
  const sim = await simulate(api, { checks: { api: HEALTHY }, conditions: { backup } });
  sim.set({ api: BROKEN });
  await sim.advance("5m");
  return sim;
}
const ran = (sim) => sim.interventions.map(({ action }) => action);

test("a healthy day wakes the model once", async () => {
  const sim = await simulate(api, { checks: { api: HEALTHY }, conditions: { backup: false } });
  await sim.advance("24h");
  expect([sim.wakes.length, sim.interventions, sim.pings]).toEqual([1, [], []]);
});

test("the restart is refused during a backup, and runs when it ends", async () => {
  const sim = await incident({ backup: true });
  expect([ran(sim), sim.refusals]).toMatchObject([[], [{ action: "restart", by: "backup" }]]);
  sim.set({ backup: false });
  await sim.advance("2m");
  expect(ran(sim)).toEqual(["restart"]);
});

test("a restart that does not help leaves a trap, and one ask to roll back", async () => {
  const sim = await incident();
  await sim.advance("2h");
  expect(sim.ledger.filter((line) => line.class === "trap")).toMatchObject([{ source: "agent" }]);
  expect([ran(sim), sim.pings]).toMatchObject([["restart"], [{ key: "approval:rollback" }]]);
});

test.each([
  ["yes", ["restart", "rollback"]],
  ["no", ["restart"]],
])("after the operator's %s, what has run is %j, even across a crash", async (option, actions) => {
  const sim = await incident();
  await sim.crash({ during: "pass" });
  await sim.answer({ action: "rollback" }, { option });
  await sim.advance("1h");
  expect(sim.transcript).toContain("crash in mid-pass");
  expect(ran(sim)).toEqual(actions);
});
