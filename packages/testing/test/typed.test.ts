import { fileURLToPath } from "node:url";
import ts from "typescript";
import { beforeAll, expect, test } from "vitest";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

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
  const { config } = ts.readConfigFile(path("../../../tsconfig.base.json"), ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, path("../../.."));
  const sources = [...ACCEPTED, ...REJECTED.map(([source]) => source)];
  const names = sources.map((_, n) => path(`case-${n}.ts`));
  const host = ts.createCompilerHost(options);
  host.readFile = (name) =>
    names.includes(name) ? PRELUDE + sources[names.indexOf(name)] : ts.sys.readFile(name);
  const program = ts.createProgram(names, options, host);
  errorsIn = (source) =>
    program
      .getSemanticDiagnostics(program.getSourceFile(names[sources.indexOf(source)]))
      .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n"));
}, 60_000);

test.each(ACCEPTED)("the compiler accepts %s", (source) => {
  expect(errorsIn(source)).toEqual([]);
});

test.each(REJECTED)("the compiler rejects %s", (source, fault) => {
  expect(errorsIn(source)).toEqual([expect.stringContaining(fault)]);
});
