import { each, fromFunction } from "@watch/probe";
import { describe, expect, test } from "vitest";
import { answerPing, beginPass, defineWatch, intervene, tick } from "../src/index.ts";
import { driven } from "./drivers.ts";
import { acting, rig, START, started } from "./rig.ts";

/** A check of `world.state` that is healthy while that starts with UP. */
function site(state = "UP", options = {}) {
  const world = { state };
  const read = () => (world.state instanceof Error ? Promise.reject(world.state) : world.state);
  return {
    world,
    checks: { site: fromFunction(read, { healthy: (value) => value.startsWith("UP"), ...options }) },
  };
}
const told = (svc) => svc.sent.map(({ type, at }) => `${at.slice(11, 16)} ${type}`);

describe("a check that says what is healthy", () => {
  test("is pinged when it breaks and when it heals, with no code, and a relapse is told within minutes", async () => {
    const { world, checks } = site();
    const svc = await started({ checks, every: "2m" });
    for (const [state, time] of [
      ["UP", "119m"],
      ["DOWN 503", "2m"],
      ["UP", "2m"],
      ["DOWN 502", "1h"],
    ]) {
      world.state = state;
      await svc.clock.advance(time);
    }
    expect(told(svc)).toEqual(["20:00 report", "20:02 recovery", "20:06 report"]);
    expect(svc.sent).toMatchObject([
      { body: "site is unhealthy.", evidence: [{ value: "DOWN 503" }] },
      { body: expect.stringContaining("Now: UP") },
      {},
    ]);
  });

  test("is pinged with the reason when it cannot be measured", async () => {
    const svc = await started({ checks: site(new Error("connection refused")).checks });
    await svc.clock.advance("1m");
    expect(svc.sent).toMatchObject([{ evidence: [{ value: "cannot be measured: connection refused" }] }]);
  });

  test("wakes an agent if it is already down when armed, and leaves the ping to the agent", async () => {
    const svc = await started({ checks: site("DOWN").checks }, { ack: true });
    const { wake, board, brief } = (await beginPass(svc.runbook, svc.run)).value;
    expect([wake.changes, board.site.healthy, svc.sent]).toMatchObject([
      [{ from: null, to: "DOWN", healthy: false }],
      false,
      [],
    ]);
    expect(brief).toContain("It is unhealthy, since 2026-08-09T18:00:00Z.");
  });

  test.each([
    [undefined, true, 0],
    [true, true, 1],
    [false, false, 0],
  ])("with ping %s and act %s sends %i", async (ping, act, pings) => {
    const svc = await started({ checks: site("DOWN", { ping }).checks, act: act ? () => {} : undefined });
    await svc.clock.advance("2h");
    expect(svc.sent).toHaveLength(pings);
  });

  test.each(["a running watch", "a tick"])(
    "wakes %s for a first reading only if it is unhealthy",
    async (way) => {
      const wakesFor = async (state) => {
        const svc = await rig({ checks: site(state).checks });
        await (way === "a tick" ? tick(svc.runbook, svc.run) : svc.start());
        return svc.wakes().flatMap(({ changes }) => changes);
      };
      expect([await wakesFor("UP"), await wakesFor("DOWN")]).toMatchObject([
        [],
        [{ to: "DOWN", healthy: false }],
      ]);
    },
  );

  test("leaves the ping to a tick command", async () => {
    const svc = await driven("tickCmd", () => {}, {
      checks: { svc: fromFunction(() => "DOWN", { healthy: () => false }) },
    });
    await svc.advance("2h");
    expect([svc.wakes().length > 0, svc.sent]).toEqual([true, []]);
  });

  test("pings and resolves each item of a set apart", async () => {
    const down = new Set();
    const list = () => ["web", "db"].map((id) => ({ id, ok: !down.has(id) }));
    const svc = await started({
      checks: { pods: each(list, { key: ({ id }) => id, healthy: ({ ok }) => ok }) },
    });
    for (const turn of [() => down.add("web"), () => down.add("db"), () => down.delete("web")]) {
      turn();
      await svc.clock.advance("5m");
    }
    expect(svc.sent.map(({ type, key }) => `${type} ${/web|db/.exec(key)}`)).toEqual([
      "report web",
      "report db",
      "recovery web",
    ]);
  });

  test("is told within a poll of passing its limit, though it has changed at every poll", async () => {
    const svc = await rig({
      every: "5s",
      checks: {
        count: fromFunction(({ now }) => ((now - START) / 587_000) * 2000, {
          healthy: (count) => count < 2000,
        }),
      },
    });
    await svc.start();
    await svc.clock.advance("590s");
    expect(told(svc)).toEqual(["18:09 report"]);
  });

  test("has its ping resolved when the runbook stops checking its health", async () => {
    const svc = await started({ checks: site("DOWN").checks, heartbeat: "1m" });
    await svc.stop();
    await svc.clock.advance("1m");
    await tick(
      defineWatch({ name: "svc", checks: { site: () => "DOWN" }, sinks: svc.runbook.sinks }),
      svc.run,
    );
    expect(svc.sent[1].body).toContain("no longer watched");
  });

  test.each([
    [undefined, "done"],
    [true, "refused"],
  ])("keeps an approval while its verdict stands, with exact %s", async (exact, outcome) => {
    const { world, checks } = site("DOWN 503");
    const svc = await rig({ checks, actions: { rollback: { approval: { exact }, run() {} } } });
    const call = async () => (await intervene(svc.runbook, { action: "rollback" }, svc.run)).value;
    await answerPing(svc.runbook, (await call()).ping, { by: "operator", option: "yes" }, svc.run);
    world.state = "DOWN 502";
    expect((await call()).outcome).toBe(outcome);
  });
});

describe.each([[{ trigger: "push" }], ["0 0 1 1 *"]])("a watch that polls only on %j", (every) => {
  const change = async (svc, state) => {
    svc.world.state = state;
    svc.watch.trigger();
    await svc.clock.advance(0);
  };

  test("wakes when confirm ends, and status names that time", async () => {
    const svc = await acting({ every, bounds: { confirm: "1m" } });
    await svc.clock.advance("1m");
    await change(svc, "DOWN");
    expect(await svc.status()).toMatchObject({
      nextWake: "2026-08-09T18:02:00Z",
      checks: [{ until: "2026-08-09T18:02:00Z" }],
    });
    await svc.clock.advance("10m");
    expect(svc.acts()).toEqual(["0 start", "2 change"]);
  });

  test.each([
    ["settle", { settle: "10m" }, "12 change", ["DOWN", "UP"]],
    ["a learned wait", { wakeCost: "10m" }, "4 change"],
    ["a hold", { budget: 2, backoff: "0s" }, "61 change"],
  ])("wakes when %s ends", async (_, bounds, wake, states = ["DOWN", "UP", "DOWN"]) => {
    const svc = await acting({ every, bounds, heartbeat: "1d", act: (pass) => pass.place("static") });
    for (const state of states) {
      await svc.clock.advance("1m");
      await change(svc, state);
    }
    await svc.clock.advance("2h");
    expect(svc.acts().at(-1)).toBe(wake);
  });

  test("is told by tick when to call again, and that poll does not count toward dryStop", async () => {
    const svc = await rig({
      every,
      bounds: { settle: "10m", backoff: "1h", dryStop: 1 },
      heartbeat: "1d",
      pace: "60m",
    });
    let ticked;
    for (const state of ["UP", "DOWN", "UP"]) {
      svc.world.state = state;
      await svc.clock.advance("1m");
      ticked = (await tick(svc.runbook, { ...svc.run, trigger: true })).value;
    }
    await svc.clock.jumpTo(Date.parse(ticked.nextAt));
    expect((await tick(svc.runbook, svc.run)).value.wakes).toMatchObject([
      { event: "change", changes: [{ to: "UP" }] },
    ]);
  });
});

test("bounds for a check that is not there throw at load", () => {
  expect(() =>
    defineWatch({ name: "svc", checks: { api: () => 1 }, bounds: { checks: { apy: {} } } }),
  ).toThrow(/"apy" is not a check/);
});

test("an outcome waits for a recovery that is being confirmed, though another check is steady", async () => {
  const world = { state: "UP" };
  const healthy = (state) => state === "UP";
  const svc = await acting({
    checks: { app: fromFunction(() => world.state, { healthy }), disk: () => "fine" },
    bounds: { confirm: "2m" },
    actions: { restart: { run: () => Object.assign(world, { state: "UP" }) } },
    act: (pass) => pass.board.app.healthy || pass.intervene({ action: "restart" }),
  });
  world.state = "DOWN";
  await svc.clock.advance("4m");
  expect((await svc.status()).checks[0]).toMatchObject({ state: "DOWN" });
  expect((await svc.status()).checks[0]).not.toHaveProperty("since");
  await svc.clock.advance("10m");
  expect(svc.acts()).toEqual(["0 start", "3 change", "6 outcome+change"]);
  expect(svc.outcomes()).toEqual(["done"]);
});
