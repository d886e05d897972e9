import { each } from "@watch/probe";
import { expect, test } from "vitest";
import { memoryStore } from "../src/index.ts";
import { started } from "./rig.ts";

const SIZE = 300;
const range = (first, length = SIZE) => Array.from({ length }, (_, n) => `job-${first + n}`);

/** Watches `world.keys`, and notes the size of each bookkeeping that is stored. */
async function jobs(definition = {}, options = {}) {
  const world = { keys: range(0), states: {} };
  const sizes = [];
  const inner = memoryStore();
  const commit = (watch, writes, epoch) => {
    for (const { document, text } of writes) if (document === "bookkeeping.json") sizes.push(text.length);
    return inner.commit(watch, writes, epoch);
  };
  const select = (key) => world.states[key] ?? "running";
  const checks = { jobs: each(() => world.keys, { key: (key) => key, select, ...options }) };
  const svc = await started({ checks, ...definition }, { store: { ...inner, commit } });
  const start = sizes.at(-1);
  const changes = () => svc.wakes().flatMap((wake) => wake.changes);
  return {
    world,
    svc,
    changes,
    growth: () => Math.max(...sizes) / start,
    notesOf: (key) => changes().flatMap(({ item, note }) => (item === key ? note : [])),
    async list(keys, time = "1m") {
      world.keys = keys;
      await svc.clock.advance(time);
    },
  };
}

test.each([
  ["by default", "1m", {}, {}],
  ["with the budget never spent", "10m", {}, {}],
  ["with health and learned waits", "1m", { wakeCost: "10m" }, { healthy: () => true }],
])(
  "a set that is replaced by tenths stays level and loses no news, %s",
  async (_, every, bounds, options) => {
    const { world, svc, list, growth, changes } = await jobs({ every, bounds }, options);
    for (let poll = 1; poll <= 70; poll++) await list(range((poll * SIZE) / 10), every);
    await svc.restart();
    await svc.clock.advance("1h");
    // The 200 spare items that any set has weigh more in one this small.
    expect(growth()).toBeLessThan(3.5);

    const told = new Set(range(0));
    for (const { item, note } of changes()) {
      expect(note).toBe(told.has(item) ? "left" : "arrived");
      if (!told.delete(item)) told.add(item);
    }
    expect(told).toEqual(new Set(world.keys));
  },
);

test("a set whose items keep taking new states stays level, and still knows one that flaps", async () => {
  const { world, svc, growth, changes } = await jobs({ bounds: { budget: 1000, settle: "never" } });
  for (let poll = 1; poll <= 40; poll++) {
    for (const key of world.keys) world.states[key] = `step ${poll}`;
    world.states["job-0"] = poll % 2 ? "failed" : "running";
    await svc.clock.advance("1m");
  }
  expect(growth()).toBeLessThan(4);
  expect(changes().filter(({ item }) => item === "job-1")).toHaveLength(40);
  for (const state of ["failed", "running", "failed", "running"]) {
    world.states["job-0"] = state;
    await svc.clock.advance("1m");
  }
  expect(svc.wakes()).toHaveLength(40);
});

test.each([{}, { wakeCost: "10m" }])(
  "an item that flaps in a crowd of passers-by is held back: %o",
  async (bounds) => {
    const matters = { jobs: ({ item }) => item === "flapper" };
    const { list, notesOf } = await jobs({ bounds: { ...bounds, settle: "never" }, matters });
    for (let poll = 0; poll < 28; poll++)
      await list([...range(poll * SIZE), ...(poll % 4 === 0 ? ["flapper"] : [])]);
    expect(notesOf("flapper").length).toBeLessThanOrEqual(5);
    expect(notesOf("flapper").slice(0, 2)).toEqual(["arrived", "left"]);
  },
);

test("a listing that empties and fills again is remembered whole", async () => {
  const { list, notesOf } = await jobs();
  for (let poll = 0; poll < 10; poll++) await list(poll % 2 ? range(0) : []);
  expect(notesOf("job-0")).toEqual(["left"]);
});

test("a wake that keeps failing does not gather every item that came and went", async () => {
  const act = () => {
    throw new Error("down");
  };
  const { svc, list } = await jobs({ every: "4h", act });
  for (let poll = 1; poll <= 12; poll++) await list(range(poll * SIZE), "4h");
  await svc.clock.advance("4h");
  const { changes } = svc.wakes().at(-1);
  expect(changes.length).toBeLessThanOrEqual(1000 + 3 * SIZE);
  const noted = (wanted) => changes.flatMap(({ item, note }) => (note === wanted ? item : []));
  expect([noted("left"), noted("arrived")]).toEqual([range(0), range(12 * SIZE)]);
});
