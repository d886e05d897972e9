import { checkRunbook, simulate } from "@watch/testing";
import { expect, test } from "vitest";
import pulls from "../watches/pulls.watch.ts";

const JOB = "7/jobs/unit";
const failing = { [JOB]: "failed" };

async function stuck() {
  const sim = await simulate(pulls, { checks: { jobs: failing }, conditions: { frozen: false } });
  await sim.advance("10m");
  expect([sim.interventions.length, sim.pings.length]).toEqual([2, 1]);
  return sim;
}

test.each([
  ["retry", 3, 2],
  ["ignore", 2, 1],
])("after two restarts it asks, and %s leads to %i restarts and %i asks", async (option, restarts, asks) => {
  const sim = await stuck();
  await sim.answer(JOB, { option });
  await sim.advance("30h");
  expect([sim.interventions.length, sim.pings.length]).toEqual([restarts, asks]);
});

test("a pull request that closes resolves its ask", async () => {
  const sim = await stuck();
  sim.set({ jobs: {} });
  await sim.advance("1m");
  expect(sim.pings.at(-1)).toMatchObject({ type: "recovery", key: JOB });
});

test("a retry given in a freeze waits for its end, and waiting wakes nobody", async () => {
  const sim = await stuck();
  sim.set({ frozen: true });
  await sim.answer(JOB, { option: "retry" });
  const wakes = sim.wakes.length;
  await sim.advance("8h");
  expect([sim.interventions.length, sim.wakes.length]).toEqual([2, wakes]);
  sim.set({ frozen: false });
  await sim.advance("1m");
  expect(sim.interventions).toHaveLength(3);
});

test("a hold that a person put in the ledger stops restarts until they lift it", async () => {
  const hold = { class: "prohibition", key: "hold", text: "Restart nothing today.", forbids: ["restart"] };
  const sim = await simulate(pulls, {
    checks: { jobs: failing },
    conditions: { frozen: false },
    ledger: [hold],
  });
  await sim.advance("3h");
  expect(sim.refusals).toMatchObject([{ by: "hold" }]);
  await sim.retire("hold");
  await sim.advance("1m");
  expect(sim.interventions).toHaveLength(1);
});

test("after a crash in mid-restart it asks, and goes on after a retry", async () => {
  const sim = await simulate(pulls, { checks: { jobs: {} }, conditions: { frozen: false } });
  await sim.crash({ during: "intervention" });
  sim.set({ jobs: failing });
  await sim.advance("5m");
  await sim.answer(JOB, { option: "retry" });
  expect(sim.interventions.map(({ outcome }) => outcome)).toEqual(["unknown-outcome", "done"]);
});

test("no history breaks it", () =>
  checkRunbook(pulls, { values: { jobs: [{}, failing] }, runs: 10, patience: "1h" }));
