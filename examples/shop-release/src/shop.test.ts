import { simulate } from "@watch/testing";
import { expect, test } from "vitest";
import shop from "../watches/shop.watch.ts";

const checks = { release: { candidate: "v2", live: "v1" } };
const hold = {
  class: "hold",
  key: "audit",
  text: "Ship nothing.",
  source: "security",
  fields: { ticket: "SEC-12" },
};

test("one skill's hold stops the other's deploy, which asks once the hold is lifted", async () => {
  const sim = await simulate(shop, { checks, ledger: [hold] });
  expect(sim.refusals).toMatchObject([{ action: "deploy", by: "audit" }]);
  await sim.retire("audit", { by: "security" });
  await sim.advance("10m");
  await sim.answer({ action: "deploy", subject: "production" }, { option: "yes" });
  await sim.advance("1m");
  expect(sim.interventions).toMatchObject([{ action: "deploy", outcome: "done" }]);
});

test("a hold must cite a ticket of the tracker that the runbook named", async () => {
  const ledger = [{ ...hold, fields: { ticket: "OPS-1" } }];
  await expect(simulate(shop, { checks, ledger })).rejects.toThrow("SEC-");
});

test.each(["v2-CVE-0000-0000", "v2 by bot@example.com"])(
  "the ask to deploy %s goes without that name",
  async (candidate) => {
    const sim = await simulate(shop, { checks: { release: { candidate, live: "v1" } } });
    expect(sim.deliveries).toHaveLength(1);
    expect(JSON.stringify(sim.deliveries)).toContain("withheld");
    expect(JSON.stringify(sim.deliveries)).not.toContain(candidate);
  },
);
