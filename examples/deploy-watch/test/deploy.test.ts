import { checkRunbook, failure, simulate, timeline } from "@watch/testing";
import { expect, test, vi } from "vitest";
import deploy from "../watches/deploy.watch.ts";

const building = { checks: { deploy: "BUILDING" }, conditions: { migrating: false } } as const;

test("during a migration it does not roll back, and asks once, even across a crash", async () => {
  const sim = await simulate(deploy, { checks: { deploy: "BUILDING" }, conditions: { migrating: true } });
  sim.set({ deploy: "ERROR" });
  await sim.advance("2m");
  await sim.crash();
  await sim.advance("6h");
  expect(sim.refusals).toMatchObject([{ action: "rollback", by: "no-rollback" }]);
  expect(sim.pings).toHaveLength(1);
});

test("a rollback that works troubles nobody", async () => {
  const rollBack = vi.fn(async () => sim.set({ deploy: "READY" }));
  const sim = await simulate(deploy, {
    ...building,
    deps: { rollBack },
    allow: { interventions: ["rollback"] },
  });
  sim.set({ deploy: "ERROR" });
  await sim.advance("1h");
  expect(rollBack).toHaveBeenCalledOnce();
  expect(sim.pings).toEqual([]);
});

test("a rollback that fails is not tried again, and the ask closes when the deploy recovers", async () => {
  const sim = await simulate(deploy, { ...building, interventions: { rollback: failure("denied") } });
  sim.set({ deploy: timeline({ "0m": "ERROR", "1h": "READY" }) });
  await sim.advance("2h");
  expect(sim.transcript).toMatchInlineSnapshot(`
    "00:00:00 baseline deploy: BUILDING
    00:00:00 START the first pass
    00:02:00 CHANGE deploy: BUILDING → ERROR
    00:02:00 intervention rollback: failed
    00:02:00 ask failed: The deploy is failing. Take over?
    00:04:00 OUTCOME after rollback, nothing changed
    00:04:00 intervention rollback: refused by limit
    01:00:00 CHANGE deploy: ERROR → READY
    01:00:00 recovery failed: This has cleared. It opened 58 minutes ago. The ask needs no answer now."
  `);
});

test("a crash in mid-rollback does not roll back twice", async () => {
  const sim = await simulate(deploy, building);
  await sim.crash({ during: "intervention" });
  sim.set({ deploy: "ERROR" });
  await sim.advance("1d");
  expect(sim.interventions).toMatchObject([{ action: "rollback", outcome: "unknown-outcome" }]);
  expect(sim.pings).toMatchObject([{ type: "ask", key: "failed" }]);
});

test("it says so when it cannot read the deploy", async () => {
  const sim = await simulate(deploy, building);
  sim.set({ deploy: failure("connection refused") });
  await sim.advance("1h");
  expect(sim.pings).toMatchObject([{ type: "report", key: "blind" }]);
});

test("no history breaks an invariant, or has it roll back twice in six hours", async () => {
  await checkRunbook(deploy, {
    values: { deploy: ["READY", "BUILDING", "ERROR"] },
    invariants: {
      "rollbacks-are-rare": ({ interventions }) => {
        const hours = interventions.map(({ at }) => Date.parse(at) / 3_600_000);
        return hours.every((hour, n) => hour - (hours[n - 1] ?? 0) >= 6);
      },
    },
  });
});
