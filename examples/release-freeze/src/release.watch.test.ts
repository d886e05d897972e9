import { renderLedger } from "@watch/core";
import { checkRunbook, simulate } from "@watch/testing";
import { expect, test } from "vitest";
import release from "./release.watch.ts";
import { yearEnd } from "./year-end.ts";

const checks = { release: { candidate: "v2", live: "v1" } };

test("a freeze outlasts a crash and is reported once, and the release ships when it is lifted", async () => {
  const sim = await simulate(release, {
    checks,
    ledger: renderLedger(yearEnd),
    interventions: { deploy: () => sim.set({ release: { candidate: "v2", live: "v2" } }) },
  });
  await sim.crash();
  await sim.advance("24h");
  expect(sim.interventions).toEqual([]);
  expect(sim.pings).toMatchObject([{ body: "A freeze holds the release. Ask #releases." }]);

  await sim.retire("year-end", { by: "release-manager" });
  await sim.advance("1h");
  expect(sim.interventions).toMatchObject([{ subject: "production/v2", outcome: "done" }]);
  expect(sim.pings.map(({ type }) => type)).toEqual(["report", "recovery"]);
});

test("a hold stops its own version and no other", async () => {
  const ledger = [
    { class: "hold", key: "audit", text: "Do not ship v2.", fields: { version: "v2", ticket: "SEC-12" } },
  ];
  const sim = await simulate(release, { checks, ledger });
  sim.set({ release: { candidate: "v3", live: "v1" } });
  await sim.advance("2m");
  expect(sim.refusals[0]).toMatchObject({ subject: "production/v2", by: "audit" });
  expect(sim.interventions).toMatchObject([{ subject: "production/v3" }]);
});

test("no history of releases, failures and crashes gets a deploy past the freeze", () =>
  checkRunbook(release, {
    ledger: renderLedger(yearEnd),
    values: { release: [{ candidate: "v1", live: "v1" }, checks.release] },
    invariants: { frozen: (sim) => sim.interventions.length === 0 },
    runs: 10,
  }));
