import { slack } from "@watch/ping/sinks";
import { each } from "@watch/probe";
import { command, http, log } from "@watch/probe/node";
import { defineWatch } from "@watch/runtime";
import { expect, test, vi } from "vitest";
import { failure, hang, reading, simulate, timeline, trace } from "../index.ts";

const rollBack = vi.fn();
const deploy = defineWatch({
  name: "deploy",
  checks: { deploy: http("http://127.0.0.1:9/deploy") },
  conditions: { migrating: command("test -e var/migrating") },
  standing: [
    {
      class: "prohibition",
      key: "no-rollback",
      text: "Not during a migration.",
      while: "migrating",
      forbids: ["rollback"],
    },
  ],
  sinks: [slack({ env: "SLACK_URL" })],
  async act(pass) {
    const { deploy } = pass.board;
    if (!deploy.measured) pass.ping({ key: "blind", report: "Cannot read the deploy.", evidence: [deploy] });
    else if (deploy.value !== "ERROR") pass.resolve("blind", "failed");
    else if (
      (await pass.intervene({ action: "rollback", limit: 1, per: "6h" }, rollBack)).outcome !== "done"
    ) {
      pass.ping({ key: "failed", ask: "Take over?", options: ["yes", "no"], evidence: [deploy] });
    }
  },
});
const building = (options = {}) =>
  simulate(deploy, { checks: { deploy: "BUILDING" }, conditions: { migrating: false }, ...options });
async function failing(sim) {
  sim.set({ deploy: "ERROR" });
  await sim.advance("2m");
  return sim;
}

test("a prohibition refuses the rollback, and one ping outlasts a crash", async () => {
  const sim = await failing(await building({ conditions: { migrating: true } }));
  await sim.crash();
  await sim.advance("6h");
  expect(sim.refusals).toMatchObject([{ action: "rollback", by: "no-rollback" }]);
  expect(sim.pings).toHaveLength(1);
  expect(sim.transcript).toMatchInlineSnapshot(`
    "00:00:00 baseline deploy: BUILDING
    00:00:00 START the first pass
    00:02:00 CHANGE deploy: BUILDING → ERROR
    00:02:00 intervention rollback: refused by no-rollback
    00:02:00 ask failed: Take over?
    00:02:00 -- crash"
  `);
});

test("an intervention does not really run unless it is allowed", async () => {
  expect((await failing(await building())).interventions).toMatchObject([
    { action: "rollback", outcome: "done" },
  ]);
  expect(rollBack).not.toHaveBeenCalled();
  await failing(await building({ allow: { interventions: ["rollback"] } }));
  expect(rollBack).toHaveBeenCalledOnce();
});

test("an intervention can be scripted to fix the world, to fail or to hang", async () => {
  const fixed = await building({ interventions: { rollback: () => fixed.set({ deploy: "READY" }) } });
  await (await failing(fixed)).advance("2m");
  expect(fixed.wakes.at(-1)).toMatchObject({ event: "outcome", changes: [{ to: "READY" }] });
  expect(
    (await failing(await building({ interventions: { rollback: failure("denied") } }))).interventions,
  ).toMatchObject([{ outcome: "failed" }]);
  const hung = await failing(await building({ interventions: { rollback: hang() } }));
  await hung.advance("11m");
  expect([hung.interventions.map(({ outcome }) => outcome), hung.pings.length]).toEqual([
    ["unknown-outcome"],
    1,
  ]);
});

test.each([
  ["intervention", ["unknown-outcome"]],
  ["pass", ["done"]],
])("after a crash in mid-%s the wake comes again, and the rollback does not", async (during, outcomes) => {
  const sim = await building();
  await sim.crash({ during, downFor: "1m" });
  await (await failing(sim)).advance("1m");
  expect(sim.interventions.map(({ outcome }) => outcome)).toEqual(outcomes);
  expect(sim.wakes.slice(1, 3)).toMatchObject([
    { attempt: 1 },
    { attempt: 2, id: sim.wakes[1].id, at: "2026-01-01T00:03:00Z" },
  ]);
});

test("a crash in mid-send repeats the message under its id", async () => {
  const sim = await building({ conditions: { migrating: true } });
  await sim.crash({ during: "send" });
  await failing(sim);
  expect([sim.deliveries.length, sim.pings.length]).toEqual([2, 1]);
});

test("a ping waits for a sink that is down, and can then be answered by its key", async () => {
  const sim = await building({ conditions: { migrating: true } });
  sim.sinkDown();
  expect((await failing(sim)).pings).toEqual([]);
  sim.sinkUp();
  await sim.advance("1m");
  expect((await sim.answer("failed", { option: "yes" })).isOk()).toBe(true);
  expect(sim.wakes.at(-1)).toMatchObject({ event: "answer", answer: { option: "yes" } });
});

test("the ledger can be seeded with lines or Markdown, and edited by hand", async () => {
  const typed = "## Standing\n### Prohibitions\n- `freeze` Frozen.\n  - forbids: rollback\n";
  const edited = await building();
  await edited.editLedger((text) => text + typed);
  const seeded = [{ class: "prohibition", key: "freeze", text: "Frozen.", forbids: ["rollback"] }];
  for (const sim of [edited, await building({ ledger: typed }), await building({ ledger: seeded })]) {
    expect((await failing(sim)).refusals).toMatchObject([{ by: "freeze" }]);
    expect(sim.ledger).toContainEqual(
      expect.objectContaining({ key: "board:deploy", text: "deploy is ERROR." }),
    );
  }
});

test.each([
  [
    "timeline",
    timeline({ "0m": "A", "10m": failure("down"), "20m": hang(), "1h": reading("A", { status: 503 }) }),
  ],
  [
    "trace",
    trace([
      { at: "2025-05-01T01:00:00Z", state: reading("A", { status: 503 }) },
      { at: "2025-05-01T00:00:00Z", state: "A" },
      { at: "2025-05-01T00:10:00Z", error: "down" },
    ]),
  ],
])("a %s plays out over time", async (_, script) => {
  const sim = await building({ checks: { deploy: script } });
  await sim.advance("2h");
  expect(sim.wakes.slice(1)).toMatchObject([
    { at: "2026-01-01T00:12:00Z", changes: [{ to: null, error: "down" }] },
    { at: "2026-01-01T01:00:00Z", changes: [{ to: "A", note: expect.stringContaining("503") }] },
  ]);
});

test("a stream's lines are told once, and a set's items one by one", async () => {
  const checks = { errors: log("app.log"), prs: each(() => [], { key: String }) };
  const sim = await simulate(defineWatch({ name: "w", checks }), {
    checks: { errors: [], prs: { 1: "green", 2: "green" } },
  });
  sim.set({ errors: ["FATAL"] });
  sim.set({ errors: ["FATAL"], prs: { 1: "green", 2: "red" } });
  await sim.advance("1h");
  expect(sim.wakes).toMatchObject([{ changes: [{ added: ["FATAL", "FATAL"] }, { item: "2", to: "red" }] }]);
});

test("an unscripted or misspelt check is an error that names it", async () => {
  await expect(simulate(deploy, { conditions: { migrating: true } })).rejects.toThrow(
    'The check "deploy" has no script',
  );
  await expect(building({ conditions: { migration: true } })).rejects.toThrow('no condition "migration"');
});

test("an act that throws fails the test, unless it is to be retried", async () => {
  const broken = defineWatch({ name: "w", act: () => Promise.reject(new TypeError("oops")) });
  await expect(simulate(broken)).rejects.toThrow(TypeError);
  const sim = await simulate(broken, { onThrow: "retry" });
  await sim.advance("1m");
  expect(sim.wakes.map(({ attempt }) => attempt)).toEqual([1, 2]);
});

test("virtual time waits for an act that does real I/O, and ignores fake timers", async () => {
  const realDelay = setTimeout;
  const act = async (pass) => {
    await new Promise((resolve) => realDelay(resolve, 20));
    pass.notify({
      key: "k",
      report: pass.deps.greeting,
      evidence: [{ subject: "s", value: 1, source: "here" }],
    });
  };
  vi.useFakeTimers();
  const sim = await simulate(defineWatch({ name: "w", act }), { deps: { greeting: "Hello." } }).finally(() =>
    vi.useRealTimers(),
  );
  expect(sim.pings).toMatchObject([{ body: "Hello.", at: "2026-01-01T00:00:00Z" }]);
});
