import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { orThrow } from "@watch/core";
import {
  answerPing,
  armWatch,
  beginPass,
  defineWatch,
  intervene,
  kvStore,
  memoryStore,
  readStatus,
  startWatch,
} from "@watch/runtime";
import { fileStore } from "@watch/runtime/node";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { eventually } from "../../repo-checks/test/eventually.ts";
import { postgresStore, startWorker } from "../src/index.ts";
import { hasPostgres, startPostgres } from "./servers.ts";

let postgres;
let schemas = 0;
beforeAll(async () => {
  if (hasPostgres) postgres = await startPostgres(["fsync=off"]);
});
afterAll(() => postgres?.remove());

// Each makes an empty store, and gives a function that opens it as a new process would.
function onFiles() {
  const dir = mkdtempSync(join(tmpdir(), "watch-approvals-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return () => fileStore(dir);
}
function inMemory() {
  const store = memoryStore();
  return () => store;
}
function onKeyValue() {
  const data = new Map();
  const compareAndSet = async (key, expected, next) =>
    data.get(key) === expected && Boolean(data.set(key, next));
  return () => kvStore({ get: async (key) => data.get(key), compareAndSet });
}
function onPostgres() {
  const schema = `approvals_${schemas++}`;
  return () => {
    const store = postgresStore({ url: postgres.url, schema, connections: 3 });
    onTestFinished(() => store.close());
    return store;
  };
}

/** A watch that wants to roll back at every pass. */
function deploy() {
  const [ran, asks, results] = [[], [], []];
  const runbook = defineWatch({
    name: "deploy",
    every: "100ms",
    checks: { deploy: () => "ERROR" },
    sinks: [{ name: "chat", send: (message) => void (message.type === "ask" && asks.push(message.id)) }],
    actions: { rollback: { approval: true, run: () => ran.push("rollback") } },
    async act(pass) {
      const { code, outcome } = await pass.intervene({ action: "rollback" });
      results.push(code ?? outcome);
    },
  });
  const sayYes = async (id, store) =>
    orThrow(await answerPing(runbook, id, { option: "yes", by: "operator" }, { store }));
  return { runbook, ran, asks, results, sayYes };
}

/** The ask, the answer and the run each belong to another process. */
async function acrossRestarts(open, start) {
  const { runbook, ran, asks, results, sayYes } = deploy();
  const reader = { store: open() };
  const runUntil = async (check) => {
    const running = orThrow(await start(runbook, { store: open() }));
    onTestFinished(() => running.stop());
    await eventually(async () => {
      check();
      expect(orThrow(await readStatus("deploy", reader))).toMatchObject({
        pendingWake: null,
        undelivered: [],
      });
    });
    await running.stop();
  };
  await armWatch(runbook, reader);
  await runUntil(() => expect(asks).toHaveLength(1));
  await runUntil(() => expect(ran).toEqual([]));
  await sayYes(asks[0], open());
  await runUntil(() => expect(new Set(asks).size).toBe(2));
  expect(ran).toEqual(["rollback"]);
  expect(results.slice(-2)).toEqual(["done", "awaiting-approval"]);
}

describe.for([
  ["files", onFiles],
  ["memory", inMemory],
  ["a key-value store", onKeyValue],
  ["Postgres (skipped without it)", onPostgres],
])("on %s", ([, create]) => {
  const here = test.skipIf(create === onPostgres && !hasPostgres);

  here("an approval survives restarts, allows one run, and is then asked afresh", () =>
    acrossRestarts(create(), startWatch),
  );

  here("a yes goes to the agent that takes the pass over, and not to the one that lost it", async () => {
    const open = create();
    const { runbook, ran, sayYes } = deploy();
    const agent = async (force) => {
      const store = open();
      const { token } = orThrow(await beginPass(runbook, { store, force }));
      return async () =>
        orThrow(await intervene(runbook, { action: "rollback", again: true }, { store, token }));
    };
    const first = await agent(false);
    const { ping } = await first();
    await sayYes(ping, open());
    const second = await agent(true);
    expect(await first()).toMatchObject({ code: "pass-over" });
    expect(await second()).toMatchObject({ outcome: "done" });
    expect(await second()).toMatchObject({ code: "awaiting-approval" });
    expect(ran).toEqual(["rollback"]);
  });
});

test.skipIf(!hasPostgres)(
  "an approval survives workers that hand the watch over (skipped without Postgres)",
  () =>
    // So short a shift hands the watch back between any two steps.
    acrossRestarts(onPostgres(), (runbook, options) =>
      startWorker({ ...options, runbooks: [runbook], shift: "50ms" }),
    ),
);
