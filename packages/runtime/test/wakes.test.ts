import { describe, expect, test } from "vitest";
import { defineWatch, disarmWatch, memoryStore, startWatch } from "../src/index.ts";
import { rig, started } from "./rig.ts";

describe("a running watch", () => {
  test("wakes for a change, and not for its baseline or an unchanged poll", async () => {
    const svc = await started();
    await svc.clock.advance("10m");
    await svc.become("DOWN", "10m");
    expect(svc.wakes()).toMatchObject([
      { event: "change", attempt: 1, changes: [{ check: "svc", from: "UP", to: "DOWN" }] },
    ]);
    expect(await svc.status()).toMatchObject({ health: "alive", polls: 21, wakes: 1 });
  });

  test("writes nothing for an unchanged poll", async () => {
    const svc = await started();
    const before = await svc.store.load("svc", "bookkeeping.json");
    const journaled = svc.journal.length;
    await svc.clock.advance("50m");
    expect(await svc.store.load("svc", "bookkeeping.json")).toBe(before);
    expect(svc.journal).toHaveLength(journaled);
  });

  test("tells what changed while it was stopped, and takes no new baseline", async () => {
    const svc = await started();
    await svc.stop();
    svc.world.state = "DOWN";
    await svc.start();
    expect(svc.wakes()).toMatchObject([{ changes: [{ from: "UP", to: "DOWN" }] }]);
    expect(svc.events("baseline")).toHaveLength(1);
  });

  test("keeps its budget through a restart", async () => {
    const svc = await started();
    for (let n = 1; n <= 12; n++) await svc.become(`state ${n}`);
    await svc.restart();
    await svc.become("thirteenth", "48m");
    expect(svc.wakes()).toHaveLength(12);
    expect(svc.wakes().at(-1).quietUntil).toBe("2026-08-09T19:01:00Z");
    await svc.clock.advance("1m");
    expect(svc.wakes().at(-1).changes).toMatchObject([{ from: "state 12", to: "thirteenth" }]);
  });

  test("spends no budget on timers, and fires them when it is spent", async () => {
    const svc = await started({ bounds: { budget: 1 }, act: (pass) => pass.followUp("2m") });
    await svc.clock.advance("4m");
    await svc.become("DOWN", "3m");
    expect(svc.wakes().map(({ event }) => event)).toEqual([
      "start",
      "follow-up",
      "follow-up",
      "change",
      "follow-up",
    ]);
  });

  test("supersedes a board line in place, and retires the old one", async () => {
    const svc = await started();
    await svc.become("DOWN");
    expect((await svc.lines()).filter((line) => line.class === "board")).toMatchObject([
      { key: "board:svc", text: "svc is DOWN." },
    ]);
    expect(await svc.text("retired.md")).toContain("- `board:svc` svc is UP.");
  });

  test("outlasts a probe that hangs", async () => {
    let hang = false;
    const svc = await started({ checks: { svc: () => (hang ? new Promise(() => {}) : "UP") } });
    hang = true;
    await svc.clock.advance("4h");
    hang = false;
    await svc.clock.advance("2m");
    expect(svc.wakes().map(({ changes }) => changes[0])).toMatchObject([
      { to: null, error: expect.stringContaining("timed out after 30s") },
      { to: "UP", added: [], note: "measurable again" },
    ]);
  });

  test("pings once for each open condition", async () => {
    const act = (pass) => pass.ping({ key: "bad", report: "It is not well.", evidence: [pass.board.svc] });
    const svc = await started({ act });
    await svc.become("DOWN");
    await svc.restart();
    await svc.become("WORSE");
    expect(svc.sent).toMatchObject([{ key: "bad", evidence: [{ subject: "svc", value: "UP" }] }]);
  });
});

describe("a wake whose handler fails", () => {
  const failingUntil = (state) => () => {
    if (state.failing) throw new Error("no model");
  };

  test("is retried under its id, ever more slowly, with one ping at the fifth failure", async () => {
    const state = { failing: true };
    const svc = await started({}, { onWake: failingUntil(state) });
    await svc.become("DOWN", "16m");
    expect(svc.sent).toMatchObject([
      { type: "report", evidence: [{ value: expect.stringContaining("no model") }] },
    ]);
    state.failing = false;
    await svc.clock.advance("3h");
    expect(svc.wakes().map(({ at }) => at.slice(11, 19))).toEqual([
      "18:01:00",
      "18:01:30",
      "18:02:30",
      "18:04:30",
      "18:08:30",
      "18:16:30",
    ]);
    expect(new Set(svc.wakes().map(({ id }) => id)).size).toBe(1);
    expect(svc.sent.map(({ type }) => type)).toEqual(["report", "recovery"]);
  });

  test("takes in newer changes, and is delivered even if the state goes back", async () => {
    const state = { failing: true };
    const svc = await started({}, { onWake: failingUntil(state) });
    await svc.become("DOWN");
    state.failing = false;
    await svc.become("UP", "2h");
    expect(svc.wakes()).toMatchObject([
      { attempt: 1, changes: [{ from: "UP", to: "DOWN" }] },
      { attempt: 2, changes: [{ from: "UP", to: "UP", note: "back again after DOWN" }] },
    ]);
  });
});

describe("the end of a watch", () => {
  test("stop-when ends it with the change not yet told", async () => {
    let finished = false;
    const svc = await started({ stopWhen: () => finished });
    finished = true;
    await svc.become("READY");
    expect(svc.wakes()).toMatchObject([{ event: "done", changes: [{ to: "READY" }] }]);
    expect(await svc.watch.done).toEqual({ event: "done" });
    expect((await startWatch(svc.runbook, svc.run))._unsafeUnwrapErr().code).toBe("ended");
  });

  test("dry-stop ends it after that many unchanged polls", async () => {
    const svc = await started({ bounds: { dryStop: 3 } });
    await svc.clock.advance("1h");
    expect(svc.wakes()).toMatchObject([{ event: "ended", at: "2026-08-09T18:03:00Z" }]);
  });

  test("disarming ends a running watch with gone", async () => {
    const heard = [];
    const svc = await started({}, { onWake: (wake) => heard.push(wake) });
    await disarmWatch("svc", svc.run);
    expect(await svc.watch.done).toEqual({ event: "gone" });
    expect(heard).toMatchObject([{ event: "gone", reason: expect.stringContaining("disarmed") }]);
  });
});

test("a second owner is refused", async () => {
  const store = memoryStore();
  await started({}, { store });
  const second = await rig({}, { store });
  expect((await startWatch(second.runbook, second.run))._unsafeUnwrapErr().code).toBe("owned");
});

test.each([
  [{ name: "Deploy!" }, /"Deploy!" is not a watch's name/],
  [{ name: "a", every: "2" }, /every: "2" has no unit/],
  [{ name: "a", evry: "2m" }, /unknown key "evry". Use one of: .*every/],
  [{ name: "a", checks: { b: "cat x" } }, /checks.b: expected a probe/],
  [{ name: "a", bounds: { budget: 0 } }, /budget: must be a whole number/],
])("a wrong runbook throws, naming the place: %j", (definition, message) => {
  expect(() => defineWatch(definition)).toThrow(message);
});
