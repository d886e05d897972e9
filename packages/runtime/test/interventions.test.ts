import { judgeDispatch } from "@watch/core";
import { describe, expect, test, vi } from "vitest";
import { defineWatch, memoryStore } from "../src/index.ts";
import { acting, ask, isDown, never, START, typeProhibition } from "./rig.ts";

const restart = { action: "restart", subject: "api" };
const hold = { class: "prohibition", key: "hold", text: "Do not restart.", forbids: ["restart"] };
const whenDown = (intervention, work) => (pass) => isDown(pass) && pass.intervene(intervention, work);

describe("an intervention's outcome", () => {
  test("is news once when the fix did not work, and the limit lets act ask", async () => {
    const work = vi.fn();
    const svc = await acting({
      async act(pass) {
        if (!isDown(pass)) return;
        const { outcome } = await pass.intervene({ ...restart, limit: 1, per: "6h" }, work);
        if (outcome !== "done") ask(pass);
      },
    });
    await svc.become("DOWN", "3h");
    expect(svc.acts()).toEqual(["0 start", "1 change", "2 outcome"]);
    expect([svc.outcomes(), work.mock.calls.length, svc.sent.length]).toEqual([["done", "limit"], 1, 1]);
  });

  test("makes a relapse a wake and not a repeat", async () => {
    const svc = await acting({ act: whenDown(restart, () => (svc.world.state = "UP")) });
    await svc.become("DOWN", "10m");
    await svc.become("DOWN");
    expect(svc.acts()).toEqual(["0 start", "1 change", "2 outcome+change", "11 change"]);
  });

  test("stays within the budget when act never gives up", async () => {
    const svc = await acting({ act: whenDown(restart, () => {}) });
    await svc.become("DOWN", "59m");
    expect(svc.passes).toHaveLength(1 + 12);
  });

  test("is not awaited from checks that it does not affect", async () => {
    const svc = await acting({ act: whenDown({ ...restart, affects: [] }, () => {}) });
    await svc.become("DOWN", "10m");
    expect(svc.acts()).toEqual(["0 start", "1 change"]);
  });

  test("leaves the register of a check that it does not affect", async () => {
    const world = { a: "UP", b: "UP" };
    const svc = await acting({
      checks: { a: () => world.a, b: () => world.b },
      act: (pass) =>
        pass.changes.b?.to === "DOWN" && pass.intervene({ ...restart, affects: ["a"] }, () => {}),
    });
    for (const b of ["DOWN", "DOWN", "UP"]) {
      world.b = b;
      await svc.clock.advance("1m");
    }
    expect(svc.acts()).toEqual(["0 start", "1 change", "2 outcome"]);
    expect(svc.events("repeat")).toMatchObject([{ check: "b", state: "UP" }]);
  });
  test("retires the line that said it had begun", async () => {
    let during;
    const svc = await acting({
      act: whenDown(restart, async () => {
        during = await svc.line("intervention:restart:api");
      }),
    });
    await svc.become("DOWN");
    expect([during.class, await svc.line(during.key)]).toEqual(["intervention", undefined]);
    expect(await svc.text("retired.md")).toContain(during.text);
  });

  test("is not held up by a clock that goes back", async () => {
    const svc = await acting({ act: whenDown({ ...restart, limit: 1, per: "6h" }, () => {}) });
    await svc.become("DOWN");
    await svc.clock.jumpTo(START - 86_400_000);
    await svc.clock.advance("3m");
    expect(svc.outcomes()).toEqual(["done", "limit"]);
  });

  test("becomes a pass record, even if act finds nothing more to do", async () => {
    const svc = await acting({
      act: (pass) => whenDown(restart, () => (svc.world.state = "UP"))(pass) || pass.quiet(),
    });
    await svc.become("DOWN", "2h");
    expect((await svc.lines()).filter(({ kind }) => kind === "record")).toMatchObject([
      { text: "svc: UP → DOWN", fields: { did: "restart api (done)", meant: "Afterwards svc is UP." } },
    ]);
  });

  test("adds no second record to one that act wrote", async () => {
    const fields = { did: "restarted it", meant: "The pool leaks.", lesson: "system" };
    const svc = await acting({
      async act(pass) {
        if (await whenDown(restart, () => (svc.world.state = "UP"))(pass))
          pass.record({ class: "pass", key: "leak", text: "svc is down", fields });
      },
    });
    await svc.become("DOWN", "5m");
    expect((await svc.lines()).filter(({ kind }) => kind === "record")).toMatchObject([{ fields }]);
  });

  test("names every intervention of a long pass", async () => {
    const svc = await acting({
      async act(pass) {
        if (!pass.changes.svc) return;
        for (const action of ["drain", "restart"]) {
          await pass.intervene({ action }, () => {});
          await new Promise((resolve) => svc.clock.after(90_000, resolve));
        }
      },
    });
    await svc.become("DOWN", "10m");
    expect(svc.passes[2].reasons[0].interventions).toMatchObject([
      { action: "drain" },
      { action: "restart" },
    ]);
  });
});

describe("an intervention is refused", () => {
  test.each([
    ["by a line that forbids its action", [hold], restart, "hold"],
    ["by a line that forbids its subject", [{ ...hold, forbids: ["api"] }], restart, "hold"],
    ["by no line without forbids", [{ ...hold, forbids: undefined }], restart, "done"],
    ["by no line whose condition is false", [{ ...hold, while: "busy" }], restart, "done"],
    ...["close", "dismiss", "delete", "resume", "kill"].map((action) => [
      `when nothing comes after ${action}`,
      [],
      { action },
      "one-way-door",
    ]),
    ["when it is marked one-way, with nothing after it", [], { ...restart, oneWay: true }, "one-way-door"],
    [
      "when it removes what would act next",
      [],
      { action: "mute", removes: "pager", afterwards: "the pager" },
      "one-way-door",
    ],
    ["at no door with a successor", [], { action: "delete", afterwards: "the nightly sync" }, "done"],
    ["at no approved ending", [], { action: "close", final: { approvedBy: "operator" } }, "done"],
  ])("%s", async (_, standing, intervention, outcome) => {
    const work = vi.fn();
    const svc = await acting({
      standing,
      conditions: { busy: () => false },
      act: whenDown(intervention, work),
    });
    await svc.become("DOWN");
    expect([svc.outcomes(), work.mock.calls.length]).toEqual([[outcome], outcome === "done" ? 1 : 0]);
  });

  test("by a prohibition typed while act is thinking", async () => {
    const svc = await acting({
      async act(pass) {
        if (!isDown(pass)) return;
        await typeProhibition(svc, "- `typed` Leave it alone.\n  - forbids: restart");
        await pass.intervene(restart, () => {});
      },
    });
    await svc.become("DOWN", "5m");
    expect(svc.outcomes()).toEqual(["typed"]);
  });

  test("without counting toward its limit", async () => {
    let busy = true;
    const svc = await acting({
      standing: [{ ...hold, while: "busy" }],
      conditions: { busy: () => busy },
      act: whenDown({ ...restart, limit: 1, per: "6h" }, () => {}),
    });
    await svc.become("DOWN");
    busy = false;
    await svc.clock.advance("1h");
    expect(svc.outcomes()).toEqual(["hold", "done", "limit"]);
  });

  test("only until the period of its limit has passed", async () => {
    const svc = await acting({
      act(pass) {
        pass.followUp("3h");
        return pass.intervene({ ...restart, affects: [], limit: 1, per: "6h" }, () => {});
      },
    });
    await svc.clock.advance("6h");
    expect(svc.outcomes()).toEqual(["done", "limit", "done"]);
  });
  test("by no limit of the same action on another subject", async () => {
    const svc = await acting({
      async act(pass) {
        for (const subject of ["api", "web", "api"])
          await pass.intervene({ action: "restart", subject, limit: 1, per: "6h", again: true }, () => {});
      },
    });
    expect(svc.outcomes()).toEqual(["done", "done", "limit"]);
  });

  test("as a wrong call when its ending is final, but names nobody who approved it", async () => {
    const work = vi.fn();
    const svc = await acting({ act: (pass) => pass.intervene({ action: "close", final: {} }, work) });
    expect(svc.events("pass-failed")[0].error).toContain("approvedBy");
    expect(work).not.toHaveBeenCalled();
  });

  test("once its pass is over", async () => {
    const svc = await acting();
    expect(await svc.passes[0].intervene(restart, () => {})).toMatchObject({ by: "pass-over" });
  });
});

describe("an intervention does not run twice", () => {
  test.each([
    [() => {}, ["done", "already-done"]],
    [() => Promise.reject(new Error("no")), ["failed", "failed"]],
  ])("on a retry of its wake (%#)", async (result, outcomes) => {
    const work = vi.fn(result);
    const svc = await acting({
      async act(pass) {
        if (pass.changes.svc && (await pass.intervene(restart, work)) && pass.attempt === 1)
          throw new Error("no");
      },
    });
    await svc.become("DOWN", "100s");
    expect([svc.outcomes(), work.mock.calls.length]).toEqual([outcomes, 1]);
  });

  test("after a kill, until a person closes it", async () => {
    const store = memoryStore();
    let [dead, claim] = [false, undefined];
    const mortal = {
      ...store,
      claim: async (...given) => (claim = await store.claim(...given)),
      commit: (...given) => (dead ? never() : store.commit(...given)),
      append: (...given) => (dead ? never() : store.append(...given)),
    };
    const rollBack = vi.fn(() => (dead = true));
    const act = whenDown({ action: "rollback" }, rollBack);
    await (await acting({ act }, { store: mortal })).become("DOWN");
    await claim.release();

    const svc = await acting({ act }, { store, state: "DOWN" });
    await svc.clock.advance("2h");
    expect(svc.passes[0].openInterventions).toMatchObject([{ key: "intervention:rollback" }]);
    expect([svc.outcomes(), rollBack.mock.calls.length]).toEqual([["unknown-outcome"], 1]);

    await svc.edit("ledger.md", (text) => text.replace(/- `intervention:rollback`.*\n( {2}.*\n)*/, ""));
    await svc.become("UP");
    await svc.become("DOWN", "30m");
    expect(svc.outcomes()[1]).toBe("done");
  });

  test("after a timeout, until act closes it", async () => {
    const work = vi.fn().mockImplementationOnce(never);
    const svc = await acting({
      async act(pass) {
        if (!pass.changes.svc || (await pass.intervene(restart, work)).outcome === "done") return;
        pass.retire(pass.openInterventions[0].key);
        await pass.intervene(restart, work);
      },
    });
    await svc.become("DOWN", "15m");
    expect(svc.outcomes()).toEqual(["unknown-outcome", "done"]);
    expect((await svc.status()).openInterventions).toEqual([]);
  });
});

test("a dispatch can be killed for stalling only once it is silent and has left a message unanswered", async () => {
  const agent = { id: "worker", running: true, lastSeenAt: START };
  const svc = await acting({
    dispatches: { list: () => [agent], window: "20m", replyWindow: "10m" },
    async act(pass) {
      if (pass.dispatches[0].verdict === "silent") agent.messagedAt = +pass.now;
      await pass.intervene(
        { action: "kill", subject: "worker", afterwards: "a new worker", affects: [] },
        () => {},
      );
    },
  });
  await svc.clock.advance("3h");
  expect(svc.acts()).toEqual(["0 start", "30 dispatch", "60 dispatch"]);
  expect(svc.outcomes()).toEqual(["not-wedged", "not-wedged", "done"]);
});

test.each(["window", "replyWindow"])("dispatches with no %s throw at definition", (missing) => {
  const dispatches = { list: () => [], window: "20m", replyWindow: "10m", [missing]: undefined };
  expect(() => defineWatch({ name: "a", dispatches })).toThrow(`dispatches.${missing}`);
});
test("a dispatch is wedged only if it claims to run, and both windows have passed", () => {
  const wedged = { id: "worker", running: true, lastSeenAt: 0, messagedAt: 10 };
  const changes = [{}, { running: false }, { lastSeenAt: 1 }, { messagedAt: undefined }, { messagedAt: 11 }];
  expect(
    changes.map((change) => judgeDispatch({ ...wedged, ...change }, { window: 20, replyWindow: 10 }, 20)),
  ).toEqual(["wedged", "finished", "alive", "silent", "awaiting-reply"]);
});
