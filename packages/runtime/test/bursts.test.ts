import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { orThrow } from "@watch/core";
import { expect, onTestFinished, test } from "vitest";
import { loadBookkeeping } from "../src/engine/stored-bookkeeping.ts";
import { kvStore, memoryStore, moveWatch, mutePings, tick } from "../src/index.ts";
import { fileStore } from "../src/node.ts";
import { isDown, never, rig } from "./rig.ts";

const hosts = (count) => Array.from({ length: count }, (_, n) => `host-${n}`);

function folder() {
  const dir = mkdtempSync(join(tmpdir(), "watch-burst-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** A watch that pings about `count` hosts when it is down. `reply` answers each send, given how many went before. */
async function outage(count, { reply = () => undefined, ...options } = {}) {
  const sent = [];
  const send = async (message, { replyTo }) => {
    const result = await reply(sent.length);
    if (result) return result;
    sent.push({ ...message, replyTo });
    return { outcome: "accepted", reference: `ref-${message.id}` };
  };
  const act = (pass) => {
    if (!isDown(pass)) return pass.resolve(...pass.openPings.map(({ key }) => key));
    for (const key of hosts(count)) pass.ping({ key, report: "It is down.", evidence: [pass.board.svc] });
  };
  const svc = await rig({ act, sinks: [{ name: "chat", send }], bounds: { backoff: "0s" } }, options);
  return Object.assign(svc, {
    keys: () => sent.map(({ key }) => key),
    messages: sent,
    tick: async (more) => orThrow(await tick(svc.runbook, { ...svc.run, trigger: true, ...more })),
  });
}

function counting(written) {
  const store = memoryStore();
  const commit = (watch, writes, epoch) => {
    for (const { text } of writes) written.bytes += text.length;
    return store.commit(watch, writes, epoch);
  };
  return { ...store, commit };
}

function countingKeyValue(written) {
  const values = new Map();
  const compareAndSet = (key, expected, next) => {
    if (values.get(key) !== expected) return false;
    // A log is rewritten in chunks of a fixed size, which the small burst does not fill.
    if (!key.includes("/log/")) written.bytes += next.length;
    return !!values.set(key, next);
  };
  return kvStore({ get: (key) => values.get(key), compareAndSet });
}

/** Sends `count` messages, and then hangs as if its process had been killed. */
async function killedAfter(count, size, store) {
  const claims = [];
  const claim = async (...given) => claims[claims.push(await store.claim(...given)) - 1];
  await new Promise((hung) => {
    const reply = (before) => {
      if (before < count) return undefined;
      hung();
      return never();
    };
    void outage(size, { store: { ...store, claim }, state: "DOWN", reply }).then((svc) => svc.tick());
  });
  await claims[0].release();
}

const refuseEveryOther = () => {
  let calls = 0;
  return () => (calls++ % 2 ? undefined : { outcome: "retry", reason: "Slow down.", afterMs: 1_000 });
};

test.each([
  ["a sink that takes them", counting, () => undefined],
  ["a sink that limits its rate", counting, refuseEveryOther],
  ["a key-value store", countingKeyValue, () => undefined],
])("with %s, five times the pings write about five times the bytes", async (_, storeOf, replier) => {
  const bytesFor = async (count) => {
    const written = { bytes: 0 };
    const svc = await (await outage(count, { store: storeOf(written), reply: replier() })).start();
    await svc.become("DOWN", "15m");
    expect(svc.keys().toSorted()).toEqual(hosts(count).toSorted());
    return written.bytes;
  };
  expect((await bytesFor(600)) / (await bytesFor(120))).toBeLessThan(6.5);
});

test("after a burst the ledger and the journal show each delivery, and each recovery replies to its ping", async () => {
  const svc = await (await outage(70)).start();
  await svc.become("DOWN");
  const lines = (await svc.lines()).filter((line) => line.class === "ping");
  expect(lines.map(({ fields }) => fields.delivered)).toEqual(hosts(70).map(() => "chat"));
  expect(svc.events("delivered")).toHaveLength(70);
  expect(JSON.parse(await svc.text("bookkeeping.json"))).toMatchObject({ format: 1, pings: { outbox: [] } });

  await svc.become("UP");
  expect(svc.messages.slice(70).map(({ replyTo }) => replyTo)).toEqual(
    svc.messages.slice(0, 70).map(({ id }) => `ref-${id}`),
  );
  expect((await svc.store.list("svc")).filter((name) => name.startsWith("receipts/"))).toHaveLength(3);
});

test("a burst longer than one series of receipts is sent once", async () => {
  const svc = await outage(4_200, { state: "DOWN" });
  await svc.tick();
  expect(svc.keys()).toEqual(hosts(4_200));
});

test.each([1, 2, 33, 34, 69])("killed after %i sends, status and a successor know of each", async (count) => {
  const store = memoryStore();
  await killedAfter(count, 70, store);
  const next = await outage(70, { store, state: "DOWN" });
  expect((await next.status()).undelivered).toHaveLength(70 - count);
  await next.tick();
  expect(next.keys()).toEqual(hosts(70).slice(count));
});

test("another process may commit between any two sends, and nothing is sent twice or lost", async () => {
  const svc = await outage(50, {
    state: "DOWN",
    async reply(before) {
      if (before % 3 === 0) orThrow(await mutePings(svc.runbook, { key: `m${before}`, for: "1h" }, svc.run));
    },
  });
  await svc.tick();
  expect(svc.keys()).toEqual(hosts(50));
  expect((await loadBookkeeping(svc.store, "svc")).book.pings.mutes).toHaveLength(17);
});

test("a watch that was killed in a burst moves to another store with what it had sent", async () => {
  const [from, to] = [memoryStore(), memoryStore()];
  await killedAfter(40, 70, from);
  orThrow(await moveWatch("svc", { from, to }));
  const next = await outage(70, { store: to, state: "DOWN" });
  await next.tick();
  expect(next.keys()).toEqual(hosts(70).slice(40));
});

test("a store that fails in a burst has nothing sent twice, and says why", async () => {
  const store = memoryStore();
  let full = false;
  const commit = (...given) =>
    full ? Promise.reject(new Error("The disk is full.")) : store.commit(...given);
  const reply = (before) => {
    full ||= before === 20;
  };
  const svc = await (await outage(50, { store: { ...store, commit }, reply })).start();
  await svc.become("DOWN", "2m");
  expect(svc.errors[0].message).toContain("The disk is full.");
  full = false;
  await svc.clock.advance("2m");
  expect(svc.keys()).toEqual(hosts(50));
  expect((await svc.status()).undelivered).toEqual([]);
});

test("a store that is deleted in a burst has nothing sent twice", async () => {
  const dir = folder();
  const reply = (before) => {
    if (before === 20) rmSync(join(dir, ".kit"), { recursive: true });
  };
  const svc = await outage(50, { store: fileStore(dir), state: "DOWN", reply });
  await svc.tick();
  expect(svc.keys().filter((key) => key.startsWith("host"))).toEqual(hosts(50));
});

test.each([
  ["a page", ["0.json"], hosts(70).slice(50)],
  ["a page and its copy", ["0.json", "0.copy.json"], [...hosts(33).slice(1), ...hosts(70).slice(50)]],
])("damage to %s of receipts is reported, and repeats only what is lost", async (_, files, expected) => {
  const store = fileStore(folder());
  await killedAfter(50, 70, store);
  for (const file of files) writeFileSync(store.locate("svc", `receipts/${file}`), "{");
  const next = await outage(70, { store, state: "DOWN" });
  await next.tick();
  expect(next.keys()).toEqual(expected);
  expect(next.events("damaged").map(({ document }) => document)).toEqual(
    files.map((file) => `receipts/${file}`),
  );
});
