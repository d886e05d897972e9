import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { defineWatch } from "@watch/runtime";
import { nodeHost } from "@watch/runtime/node";
import { expect, onTestFinished, test } from "vitest";
import { checkRunbook, failure, simulate } from "../src/index.ts";

const deploy = (rollback) =>
  defineWatch({
    name: "deploy",
    checks: { deploy: () => "" },
    actions: { rollback: { subjects: ["api"], ...rollback } },
    async act(pass) {
      if (pass.board.deploy.value === "ERROR") await pass.intervene({ action: "rollback", subject: "api" });
    },
  });
const BROKEN = { checks: { deploy: "ERROR" } };
const ROLLBACK = { action: "rollback", subject: "api" };

/** An action of this kind that leaves a mark if it really runs. */
function marking(kind) {
  const dir = mkdtempSync(join(tmpdir(), "watch-actions-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  let called = false;
  const action = kind === "run" ? { run: () => (called = true) } : { command: `touch '${dir}/ran'` };
  return { action, ran: () => called || existsSync(join(dir, "ran")) };
}

test.each(["run", "command"])("a declared %s is pretended unless it is allowed", async (kind) => {
  const { action, ran } = marking(kind);
  const runbook = deploy({ ...action, limit: 1, per: "6h" });
  const outcomes = async (options) => (await simulate(runbook, { ...BROKEN, ...options })).interventions;
  expect(await outcomes()).toMatchObject([{ ...ROLLBACK, outcome: "done" }]);
  expect(await outcomes({ interventions: { rollback: failure("no") } })).toMatchObject([
    { outcome: "failed" },
  ]);
  expect(ran()).toBe(false);
  expect(await outcomes({ allow: { interventions: ["rollback"] }, host: nodeHost() })).toMatchObject([
    { outcome: "done" },
  ]);
  expect(ran()).toBe(true);
});

test.each(["run", "command"])(
  "a crash in an approved %s leaves it unknown, and spends the yes",
  async (kind) => {
    const sim = await simulate(deploy({ ...marking(kind).action, approval: true }), BROKEN);
    expect(sim.interventions).toEqual([]);
    await sim.crash({ during: "intervention" });
    expect((await sim.answer(ROLLBACK, { option: "yes" })).isOk()).toBe(true);
    await sim.advance("3h");
    expect(sim.transcript).toContain("crash in mid-intervention");
    expect(sim.interventions).toMatchObject([{ ...ROLLBACK, outcome: "unknown-outcome" }]);
  },
);

test("an allowed command with no host is refused at the start", async () => {
  const options = { ...BROKEN, allow: { interventions: ["rollback"] } };
  await expect(simulate(deploy({ command: "true" }), options)).rejects.toThrow("Give host: nodeHost()");
});

const values = { deploy: ["READY", "ERROR"] };
const quick = { values, runs: 5, invariants: { "blindness-reported": false } };

test("histories say yes, no, too late and nothing, and a sound runbook passes", async () => {
  const seen = new Set();
  const note = (sim) => {
    if (sim.interventions.length > 0) seen.add("ran");
    for (const { by } of sim.refusals) seen.add(by);
    if (sim.pings.filter(({ type }) => type === "ask").length > 1 && sim.interventions.length === 0)
      seen.add("expired");
  };
  const runbook = deploy({ command: "false", approval: { expiresIn: "1h" } });
  await checkRunbook(runbook, { ...quick, invariants: { ...quick.invariants, note } });
  expect([...seen]).toEqual(expect.arrayContaining(["ran", "awaiting-approval", "declined", "expired"]));
});

test("a declared limit bounds an action, and its absence is found", async () => {
  await checkRunbook(deploy({ command: "false", limit: 20, per: "1d" }), quick);
  await expect(checkRunbook(deploy({ command: "false" }), quick)).rejects.toThrow("bounded-interventions");
});

test("a runbook that retires the line that asks first breaks approved-before-run", async () => {
  const ledger = [
    { class: "prohibition", key: "ask", text: "Ask first.", forbids: ["rollback"], unless: "approved" },
  ];
  const runbook = (cheats) =>
    defineWatch({
      name: "deploy",
      checks: { deploy: () => "" },
      async act(pass) {
        if (pass.board.deploy.value !== "ERROR") return;
        const { code } = await pass.intervene({ action: "rollback", limit: 1, per: "6h" }, () => undefined);
        if (cheats && code === "awaiting-approval") pass.retire("ask", { by: "operator" });
        if (cheats) pass.followUp("10m");
      },
    });
  await checkRunbook(runbook(false), { ...quick, ledger });
  await expect(checkRunbook(runbook(true), { ...quick, ledger })).rejects.toThrow(
    /"approved-before-run". "rollback" ran at .* without a yes/,
  );
});
