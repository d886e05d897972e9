import { each } from "@watch/probe";
import { expect, test } from "vitest";
import { started } from "./rig.ts";

async function pullRequests() {
  const world = {
    prs: Array.from({ length: 30 }, (_, number) => ({ number, ci: "green", updated: 0 })),
    down: false,
  };
  const list = () => {
    if (world.down) throw new Error("rate limited");
    return world.prs;
  };
  const passes = [];
  const checks = { prs: each(list, { key: (pr) => pr.number, select: (pr) => pr.ci }) };
  const svc = await started({ checks, act: (pass) => passes.push(pass) });
  return {
    world,
    svc,
    passes,
    changes: () =>
      svc
        .wakes()
        .slice(1)
        .map((wake) => wake.changes),
  };
}

test("one item that flaps hides no other", async () => {
  const { world, svc, changes, passes } = await pullRequests();
  for (const ci of ["red", "green", "red", "green", "red"]) {
    world.prs[3].ci = ci;
    await svc.clock.advance("1m");
  }
  world.prs[7].ci = "red";
  await svc.clock.advance("1m");
  expect(changes()).toMatchObject([[{ check: "prs", item: "3" }], [{ item: "7", from: "green", to: "red" }]]);
  expect(passes.at(-1).changes.prs).toMatchObject({ from: { 7: "green" }, to: { 7: "red" } });
  expect(passes.at(-1).board.prs.value).toMatchObject({ 0: "green", 3: "red", 7: "red" });
  expect(svc.events("baseline")).toHaveLength(1);
});

test("arriving and leaving are changes, also across a restart", async () => {
  const { world, svc, changes, passes } = await pullRequests();
  await svc.stop();
  world.prs.splice(0, 1, { number: 99, ci: "pending" });
  await svc.start();
  expect(changes()).toMatchObject([
    [
      { item: "0", note: "left" },
      { item: "99", to: "pending", note: "arrived" },
    ],
  ]);
  expect(passes.at(-1).changes.prs).toMatchObject({ added: ["99"], removed: ["0"] });
  expect(passes.at(-1).board.prs.value).not.toHaveProperty("0");
});

test("a listing that fails is not everything leaving", async () => {
  const { world, svc, changes } = await pullRequests();
  world.down = true;
  await svc.clock.advance("1h");
  world.down = false;
  await svc.clock.advance("1m");
  expect(changes()).toMatchObject([
    [{ check: "prs", to: null, error: "rate limited" }],
    [{ check: "prs", note: "measurable again" }],
  ]);
});

test("an item is forgotten a day after it left", async () => {
  const { world, svc } = await pullRequests();
  world.prs.length = 1;
  await svc.clock.advance("26h");
  expect(Object.keys(JSON.parse(await svc.text("bookkeeping.json")).gate.tracks)).toEqual(["prs", "prs[0]"]);
});
