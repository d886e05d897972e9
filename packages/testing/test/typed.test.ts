import { beforeAll, expect, test } from "vitest";
import { compileEach } from "../../core/test/compile.ts";

const PRELUDE = `
import { checkRunbook, failure, simulate, timeline } from "@watch/testing";
import deploy from "../../../examples/deploy-watch/watches/deploy.watch.ts";
const sim = await simulate(deploy, { checks: { deploy: "BUILDING" }, conditions: { migrating: true } });
`;
const ACCEPTED = [
  'sim.set({ deploy: "ERROR", migrating: false })',
  'sim.set({ deploy: timeline({ "0m": "ERROR", "5m": failure(), "1h": "READY" }) })',
  'checkRunbook(deploy, { values: { deploy: ["READY"], migrating: [true] }, healthy: { deploy: "READY" } })',
  'checkRunbook(deploy, { invariants: { "pings-resolved": false, own: (sim) => sim.pings.length < 3 } })',
];
const REJECTED = [
  ['simulate(deploy, { checks: { delpoy: "ERROR" } })', "delpoy"],
  ['simulate(deploy, { checks: { deploy: "EROR" } })', "EROR"],
  ["simulate(deploy, { conditions: { migratng: true } })", "migratng"],
  ["simulate(deploy, { deps: { rollBack: 1 } })", "number"],
  ['sim.set({ delpoy: "ERROR" })', "delpoy"],
  ['sim.set({ deploy: "EROR" })', "EROR"],
  ['sim.set({ deploy: timeline({ "0m": "EROR" }) })', "EROR"],
  ['sim.set({ migrating: "yes" })', "Script<boolean>"],
  ['checkRunbook(deploy, { values: { delpoy: ["READY"] } })', "delpoy"],
  ['checkRunbook(deploy, { values: { deploy: ["EROR"] } })', "EROR"],
  ['checkRunbook(deploy, { healthy: { deploy: "REDY" } })', "REDY"],
];

let errorsIn;
beforeAll(() => {
  const sources = [...ACCEPTED, ...REJECTED.map(([source]) => source)];
  errorsIn = compileEach(import.meta.url, PRELUDE, sources);
}, 120_000);

test.each(ACCEPTED)("the compiler accepts %s", (source) => {
  expect(errorsIn(source)).toEqual([]);
});

test.each(REJECTED)("the compiler rejects %s", (source, fault) => {
  expect(errorsIn(source)).toEqual([expect.stringContaining(fault)]);
});
