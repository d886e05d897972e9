import { describe, expect, test } from "vitest";
import { memoryStore } from "../src/index.ts";
import { rig } from "./rig.ts";

const [BOOK, BOTH] = ["bookkeeping.json", "ledger.md bookkeeping.json"];

/** `commits()` gives the documents of each commit since it was last asked. While `life.dead` is set, nothing is written. */
async function counted(definition, options) {
  const inner = memoryStore();
  const [made, life] = [[], {}];
  const store = {
    ...inner,
    async commit(watch, writes, epoch) {
      if (life.dead) throw new Error("dead");
      const documents = writes.map(({ document }) => document).join(" ");
      made.push(documents);
      if (made.length !== life.tearAt) return inner.commit(watch, writes, epoch);
      life.dead = true;
      await inner.commit(watch, writes.slice(0, -1), epoch);
      throw new Error("dead");
    },
  };
  return Object.assign(await rig(definition, { store, ...options }), { life, commits: () => made.splice(0) });
}

test("a first start commits three times: the start, the first poll and the first pass", async () => {
  const svc = await (await counted()).start();
  expect(svc.commits()).toEqual([BOTH, BOOK, BOTH]);
  expect((await svc.lines()).map(({ key }) => key).sort()).toEqual(["board:svc", "pass:quiet-streak"]);
});

test("a restart commits once, to say that the watch runs again", async () => {
  const svc = await (await counted()).start();
  await svc.stop();
  svc.commits();
  await svc.start();
  await svc.clock.advance("5m");
  expect(svc.commits()).toEqual([BOOK]);
  expect((await svc.status()).health).toBe("alive");
});

test("a quiet pass commits twice: its heartbeat, and its end with the ledger", async () => {
  const svc = await (await counted()).start();
  svc.commits();
  await svc.clock.advance("61m");
  expect(svc.commits()).toEqual([BOOK, BOTH]);
});

test("a pass that wakes commits its poll, its opening and its end before it writes the ledger", async () => {
  const svc = await (await counted({ act() {} })).start();
  svc.commits();
  await svc.become("DOWN");
  expect(svc.commits()).toEqual([BOOK, BOOK, BOOK, "scorebook.json", `retired.md ${BOTH}`]);
});

test("a declared prohibition is in the ledger as soon as the watch has started", async () => {
  const standing = [{ class: "prohibition", key: "no-restart", text: "Never restart it." }];
  const svc = await (await counted({ standing, startAfter: "10m" })).start();
  expect(svc.commits()).toEqual([BOTH]);
  expect(await svc.lines()).toMatchObject(standing);
});

describe("a crash that keeps the ledger of a commit without its bookkeeping", () => {
  test.each([
    ["the start", 1],
    ["the first pass", 3],
  ])("in %s wakes nobody and reports no damage", async (_, tearAt) => {
    const svc = await counted();
    svc.life.tearAt = tearAt;
    await svc.start().catch(() => undefined);
    await svc.stop();
    expect(svc.life.dead).toBe(true);
    svc.life.dead = false;
    await svc.start();
    expect([svc.wakes(), svc.events("damaged"), svc.sent]).toEqual([[], [], []]);
    expect(await svc.status()).toMatchObject({ health: "alive", quietStreak: 1 });
    expect(await svc.text("retired.md")).toBeUndefined();
  });
});

test.each([
  ["sends a ping", { retireAfter: 2 }, "UP"],
  ["retires a line", { matters: { svc: () => false } }, "SLOW"],
])("a quiet pass that %s is committed before the ledger is written", async (_, definition, state) => {
  const svc = await (await counted(definition)).start();
  await svc.become(state, "59m");
  svc.commits();
  await svc.clock.advance("2m");
  expect([svc.wakes(), svc.events("pass").length]).toEqual([[], 2]);
  expect(svc.commits().slice(0, 2)).toEqual([BOOK, BOOK]);
});
