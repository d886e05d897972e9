import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { log } from "@watch/probe/node";
import { describe, expect, onTestFinished, test } from "vitest";
import { workFor } from "../src/api/work-for.ts";
import { armWatch, kvStore, memoryStore, startWatch, tick } from "../src/index.ts";
import { rig, started } from "./rig.ts";

const health = async (svc) => (await svc.status()).health;

/** A watch on a store with a lease of 30s, whose owner has been killed: none of its timers fires again. */
async function killed() {
  const data = new Map();
  const kv = {
    get: async (key) => data.get(key) ?? null,
    compareAndSet: async (key, expected, next) => data.get(key) === expected && Boolean(data.set(key, next)),
  };
  const clock = { now: () => svc.clock.now(), after: (ms, fire) => svc.clock.after(ms, fire) };
  const svc = await rig({ every: "1h" }, { store: kvStore(kv, { clock, lease: "30s" }) });
  let dead = false;
  const mortal = { ...clock, after: (ms, fire) => clock.after(ms, () => dead || fire()) };
  const store = kvStore(kv, { clock: mortal, lease: "30s" });
  (await startWatch(svc.runbook, { ...svc.run, store, clock: mortal }))._unsafeUnwrap();
  await svc.clock.advance("5m");
  dead = true;
  return svc;
}

async function stopped() {
  const svc = await started({ every: "1h" });
  await svc.stop();
  return svc;
}

test.each([
  ["polls", {}],
  ["has only a heartbeat", { checks: {}, act() {} }],
])("a watch that %s is dead from when it is stopped until it is started", async (_, definition) => {
  const svc = await started(definition);
  await svc.stop();
  expect(await svc.status()).toMatchObject({
    health: "dead",
    reason: "Its process was stopped at 2026-08-09T18:00:00Z.",
  });
  await svc.start();
  expect(await health(svc)).toBe("alive");
  expect(await svc.status()).not.toHaveProperty("reason");
});

test("a killed owner's watch is dead when its lease ends", async () => {
  const svc = await killed();
  await svc.clock.advance("29s");
  expect(await health(svc)).toBe("alive");
  await svc.clock.advance("1s");
  expect(await svc.status()).toMatchObject({ health: "dead", reason: expect.stringContaining("killed") });
});

describe.each([
  ["stopped", stopped],
  ["killed", killed],
])("once its long-lived owner was %s", (_, gone) => {
  const timing = { linger: 0, length: 0, drain: new AbortController().signal };
  test.each([
    ["run by tick", tick],
    ["run by a fleet's worker", (runbook, run) => workFor(runbook, run, timing)],
    ["armed again", armWatch],
  ])("a watch that is %s is judged by its polls", async (_, takeUp) => {
    const svc = await gone();
    await svc.clock.advance("1m");
    expect(await health(svc)).toBe("dead");
    await Promise.all([takeUp(svc.runbook, svc.run), svc.clock.advance("1s")]);
    await svc.clock.advance("1h");
    expect(await health(svc)).toBe("alive");
    await svc.clock.advance("2h");
    expect(await svc.status()).toMatchObject({ health: "dead", reason: expect.stringContaining("No poll") });
  });
});

test("arming a running watch again does not hide its owner's death", async () => {
  const store = { ...memoryStore() };
  const svc = await started({}, { store });
  await armWatch(svc.runbook, svc.run);
  await svc.clock.advance(0);
  expect(await health(svc)).toBe("alive");
  store.isOwned = async () => false;
  expect(await health(svc)).toBe("dead");
});

test("an owner that stops while status is being read is not said to be killed", async () => {
  const store = { ...memoryStore(), isOwned: () => svc.stop().then(() => false) };
  const svc = await started({}, { store });
  expect(await health(svc)).toBe("alive");
  expect((await svc.status()).reason).toContain("stopped");
});

test("a store with no isOwned shows a running watch as alive, and a stopped one as dead", async () => {
  const { isOwned: _, ...store } = memoryStore();
  const svc = await started({}, { store });
  expect(await health(svc)).toBe("alive");
  await svc.stop();
  expect(await health(svc)).toBe("dead");
});

test("a log that is behind says by how much, until it has caught up", async () => {
  const dir = mkdtempSync(join(tmpdir(), "watch-behind-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  writeFileSync(join(dir, "app.log"), `${"ERROR 123\n".repeat(2500)}half`);
  const svc = await rig({ checks: { errors: log("app.log", { from: "start" }) } }, { host: { dir } });
  const behind = [];
  const onWake = async () => void behind.push((await svc.status()).checks[0].behindBytes);
  await tick(svc.runbook, { ...svc.run, onWake });
  expect(behind).toEqual([15_004, 5004, undefined]);
});
