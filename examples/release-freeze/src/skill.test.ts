import { checkRunbook, simulate } from "@watch/testing";
import { expect, test } from "vitest";
import releaseFreeze from "./skill.ts";

const [shipped, waiting] = ["v2", "v1"].map((live) => ({ candidate: "v2", live }));
const checks = { release: waiting };
const deploy = { action: "deploy", subject: "production" };
const freeze = (fields = {}) => [
  {
    class: "freeze",
    key: "year-end",
    text: "Do not deploy over the year's end.",
    source: "release-manager",
    fields: { environment: "production", contact: "#releases", ...fields },
  },
];

test("a freeze outlasts a crash and is reported once, and after it the release ships with a yes", async () => {
  const interventions = { deploy: () => sim.set({ release: shipped }) };
  const sim = await simulate(releaseFreeze, { checks, ledger: freeze(), interventions });
  await sim.crash();
  await sim.advance("6h");
  expect(sim.pings).toMatchObject([{ body: "A freeze holds the release. Ask #releases." }]);
  await expect(sim.retire("year-end", { by: "agent" })).rejects.toThrow("release-manager");

  await sim.retire("year-end", { by: "release-manager" });
  await sim.advance("10m");
  expect(sim.interventions).toEqual([]);
  await sim.answer(deploy, { option: "yes" });
  await sim.advance("10m");
  expect(sim.interventions).toMatchObject([{ ...deploy, outcome: "done" }]);
  expect(sim.pings.map(({ type }) => type)).toEqual(["report", "ask", "recovery"]);
});

test("a freeze of staging does not hold production", async () => {
  const sim = await simulate(releaseFreeze, { checks, ledger: freeze({ environment: "staging" }) });
  expect(sim.pings).toMatchObject([{ type: "ask" }]);
});

test("a contact's email address stays out of the ping", async () => {
  const sim = await simulate(releaseFreeze, { checks, ledger: freeze({ contact: "releases@example.com" }) });
  expect(sim.pings).toMatchObject([{ body: "The release is not live: year-end." }]);
});

const values = { release: [shipped, waiting] };

test("no history gets a deploy past a freeze", () =>
  checkRunbook(releaseFreeze, {
    values,
    ledger: freeze(),
    invariants: { frozen: (sim) => sim.interventions.length === 0 },
    runs: 3,
  }));

test("with no freeze, no history deploys without a yes or leaves a ping open", () =>
  checkRunbook(releaseFreeze, { values, runs: 3 }));
