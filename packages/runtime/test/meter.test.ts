import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { beginPass, defineWatch, endPass, memoryStore, tick } from "../src/index.ts";
import { readEvidence } from "../src/measuring.ts";
import { nodeHost } from "../src/node.ts";
import { acting, never, rig } from "./rig.ts";

const rows = async ({ store }, type) =>
  (await readEvidence("svc", { store })).value.filter((row) => row.type === type);
const tokens = { input: 1000, output: 50 };

test("spend is stored while its pass is still running", async () => {
  const svc = await acting({ act: (pass) => pass.spend({ model: "m", usd: 0.25, tokens }) && never() });
  expect(await rows(svc, "spend")).toMatchObject([{ usd: "0.25", tokens, ask: svc.passes[0].id }]);
});

test("a pass that crosses maxSpend learns of it at once, and still commits", async () => {
  const within = [];
  const svc = await acting({
    maxSpend: 1,
    async act(pass) {
      for (const usd of [0.6, 0.6]) {
        pass.spend({ model: "m", usd });
        within.push(await pass.withinBudget());
      }
      pass.record({ class: "trap", key: "dear", text: "Looking is dear." });
    },
  });
  await svc.become("DOWN");
  expect([within, svc.passes.length, (await svc.line("dear")).class]).toEqual([[true, false], 1, "trap"]);
});

test("an unknown price is kept as unknown, and the operator hears once that maxSpend cannot hold", async () => {
  const svc = await acting({ maxSpend: 1, act: (pass) => pass.spend({ model: "new-model", tokens }) });
  await svc.become("DOWN");
  expect([await rows(svc, "spend"), (await rows(svc, "hop"))[0]]).toMatchObject([
    [],
    { model: "new-model", tokens, unpriced: true },
  ]);
  expect(svc.sent).toMatchObject([{ body: expect.stringContaining("no known price") }]);
});

test("a hop keeps what it did, with no credentials", async () => {
  const svc = await acting({
    act: (pass) => pass.hop("look", () => "postgres://app:pw@db", { detail: (url) => `read ${url}` }),
  });
  expect(await rows(svc, "hop")).toMatchObject([
    { name: "look", ok: true, detail: "read postgres://***@db" },
  ]);
});

test("an agent's spend counts toward maxSpend, even if its ending is refused", async () => {
  const svc = await rig({ maxSpend: 1 });
  await beginPass(svc.runbook, svc.run);
  expect(
    (await endPass(svc.runbook, { token: "stale", spend: { model: "m", usd: 2 } }, svc.run)).error.code,
  ).toBe("taken-over");
  expect((await beginPass(svc.runbook, { ...svc.run, force: true })).error.code).toBe("max-spend");
});

const RESULT = {
  type: "result",
  total_cost_usd: 0.3,
  modelUsage: { big: { costUSD: 0.2 }, small: { costUSD: 0.1 } },
};

test.each([
  ["json", `echo '${JSON.stringify(RESULT)}'`, ["0.2", "0.1"]],
  [
    "stream-json, failing",
    `echo '{"type":"system"}'; echo '${JSON.stringify(RESULT)}'; echo oops >&2; exit 1`,
    ["0.2", "0.1"],
  ],
  ["an indented array", `echo '${JSON.stringify([{}, { ...RESULT, modelUsage: {} }], null, 1)}'`, ["0.3"]],
  ["no result", "echo total_cost_usd", []],
])("a tick command gets the brief, and its spend is read from %s", async (_, prints, amounts) => {
  const dir = mkdtempSync(join(tmpdir(), "watch-meter-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  let state = "UP";
  const runbook = defineWatch({
    name: "svc",
    description: "Keep it up.",
    checks: { svc: () => state },
    tickCmd: `cat > input; ${prints}`,
  });
  const options = { store: memoryStore(), host: nodeHost(dir), trigger: true };
  await tick(runbook, options);
  state = "DOWN";
  await tick(runbook, options);
  const input = JSON.parse(readFileSync(join(dir, "input"), "utf8"));
  expect(input).toMatchObject({
    event: "change",
    brief: expect.stringContaining("Keep it up."),
    openPings: [],
  });
  expect((await rows(options, "spend")).map(({ usd }) => usd)).toEqual(amounts);
});
