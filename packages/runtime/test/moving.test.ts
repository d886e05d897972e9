import { expect, test } from "vitest";
import { armWatch, memoryStore, moveWatch, startWatch } from "../src/index.ts";
import { rig } from "./rig.ts";

async function stopped(state = "UP") {
  const watch = await rig({}, { state });
  await watch.start();
  await watch.become("DOWN");
  await watch.stop();
  return watch;
}

async function journalIn(store) {
  const lines = [];
  for await (const line of store.read("svc", "journal")) lines.push(line);
  return lines;
}

test("a watch goes on where it left off, there and back, and the copy left behind will not run", async () => {
  const here = await stopped();
  const [from, to] = [here.store, memoryStore()];
  (await moveWatch("svc", { from, to }))._unsafeUnwrap();
  expect((await to.load("svc", "ledger.md")).text).toBe((await from.load("svc", "ledger.md")).text);
  expect((await startWatch(here.runbook, here.run)).error.code).toBe("disarmed");
  expect((await armWatch(here.runbook, here.run)).error.message).toContain("was moved to another store");
  expect((await moveWatch("svc", { from, to })).error.code).toBe("moved");

  here.run.store = to;
  await here.start();
  await here.become("GONE");
  await here.stop();
  expect(here.wakes().at(-1).changes).toMatchObject([{ from: "DOWN", to: "GONE" }]);
  (await moveWatch("svc", { from: to, to: from }))._unsafeUnwrap();
  expect(await journalIn(from)).toEqual(await journalIn(to));
  expect((await from.load("svc", "ledger.md")).text).toContain("GONE");
});

test("a running watch, an unknown one, and one whose name is taken are refused", async () => {
  const [here, there] = [await stopped(), await stopped("OTHER")];
  const stores = { from: here.store, to: there.store };
  const before = await there.store.load("svc", "bookkeeping.json");
  expect((await moveWatch("svc", stores)).error.code).toBe("exists");
  expect(await there.store.load("svc", "bookkeeping.json")).toEqual(before);
  expect((await moveWatch("other", stores)).error.code).toBe("unknown-watch");
  await here.start();
  expect((await moveWatch("svc", { ...stores, to: memoryStore() })).error.code).toBe("owned");
  await here.stop();
});
