import { record } from "@watch/core";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import {
  armWatch,
  beginPass,
  disarmWatch,
  editLedger,
  endPass,
  intervene,
  startWatch,
  tick,
} from "../src/index.ts";
import { acting, ask, isDown, never, rig, START, started } from "./rig.ts";

describe("tick", () => {
  const STEP = 30 * 60_000;

  async function day(states, drive) {
    const svc = await rig({
      every: "10m",
      checks: {
        svc() {
          const state = states[Math.floor((svc.clock.now() - START) / STEP)] ?? "UP";
          if (state === "BLIND") throw new Error("no reply");
          return state;
        },
      },
      async act(pass) {
        if (pass.board.svc.value === "ODD" && pass.attempt < 3) throw new Error("confused");
        pass.place(isDown(pass) ? "active" : "static");
        if (!isDown(pass)) return pass.resolve("down");
        const { outcome } = await pass.intervene({ action: "restart", limit: 2, per: "3h" }, () => {});
        if (outcome !== "done") ask(pass);
      },
    });
    await drive(svc, START + 48 * STEP);
    return {
      wakes: svc.wakes(),
      interventions: svc.events("intervention"),
      sent: svc.sent,
      ledger: await svc.text("ledger.md"),
    };
  }

  test("decides a day of polls just as one process does", async () => {
    const states = fc.array(fc.constantFrom("UP", "UP", "DOWN", "DOWN", "ODD", "BLIND"), {
      minLength: 48,
      maxLength: 48,
    });
    const inOneProcess = async (svc, end) => {
      await svc.start();
      await svc.clock.advance(end - START);
      await svc.stop();
    };
    const inTicks = async ({ runbook, run, clock }, end) => {
      for (let at = START; at <= end; ) {
        await clock.advance(at - clock.now());
        at = Date.parse((await tick(runbook, run))._unsafeUnwrap().nextAt);
        expect(at).toBeGreaterThan(clock.now());
      }
    };
    const same = async (states) => {
      const expected = await day(states, inOneProcess);
      expect(expected.sent).not.toEqual([]);
      expect(await day(states, inTicks)).toEqual(expected);
    };
    await fc.assert(fc.asyncProperty(states, same), { seed: 4, numRuns: 5, endOnFailure: true });
  });

  test("gives up at its deadline, and keeps the wake", async () => {
    const { runbook, run, clock } = await rig({ act: (pass) => pass.attempt === 1 && never() });
    const first = tick(runbook, { ...run, deadline: "25s" });
    await clock.advance("55s");
    const { wakes, nextAt } = (await first)._unsafeUnwrap();
    expect(nextAt).toBe("2026-08-09T18:00:55Z");
    expect((await tick(runbook, run)).value.wakes).toMatchObject([{ id: wakes[0].id, attempt: 2 }]);
  });
});

describe("an agent's pass", () => {
  async function woken() {
    const svc = await started({}, { ack: true });
    await svc.become("DOWN");
    return {
      ...svc,
      begin: () => beginPass(svc.runbook, svc.run),
      end: (how = {}) => endPass(svc.runbook, how, svc.run),
    };
  }

  test("begins on a fresh board, excludes another, and is told only at its end", async () => {
    const svc = await woken();
    svc.world.state = "WORSE";
    const { wake, board } = (await svc.begin())._unsafeUnwrap();
    expect([wake.id, wake.attempt, board.svc.value]).toEqual([svc.wakes()[0].id, 1, "WORSE"]);
    expect((await svc.begin()).error.code).toBe("pass-running");
    expect((await svc.status()).pendingWake.id).toBe(wake.id);
    expect((await svc.end()).value.told).toBe(wake.id);
    const told = svc.wakes().length;
    await svc.clock.advance("2h");
    expect(svc.wakes()).toHaveLength(told);
  });

  test("has each edit in the ledger before it ends, and keeps it if it never does", async () => {
    const svc = await woken();
    await svc.begin();
    const trap = { class: "trap", key: "cache", text: "Warming the cache does not help." };
    await editLedger("svc", (ledger) => record(ledger, trap, START), svc.run);
    for (const wait of [0, "1h"]) {
      await svc.clock.advance(wait);
      expect(await svc.text("ledger.md")).toContain(trap.text);
    }
  });

  test("that outlasts its lease leaves the wake pending", async () => {
    const svc = await woken();
    await svc.begin();
    await svc.clock.advance("10m");
    expect((await svc.end()).isErr()).toBe(true);
    await svc.clock.advance("30s");
    expect(svc.wakes().at(-1)).toMatchObject({ id: svc.wakes()[0].id, attempt: 2 });
  });

  test("does not swallow what the owner polls meanwhile, or the outcome of its intervention", async () => {
    const svc = await woken();
    await svc.begin();
    await intervene(svc.runbook, { action: "restart" }, () => {}, svc.run);
    await svc.become("SLOW", "2m");
    await svc.end();
    await svc.clock.advance("1m");
    expect(svc.wakes().at(-1)).toMatchObject({ event: "outcome", changes: [{ from: "DOWN", to: "SLOW" }] });
  });
});

test("disarming aborts act and drops its wake and timers, and only arming reopens the watch", async () => {
  const onWake = vi.fn((_, { signal }) => signal.throwIfAborted());
  const svc = await acting({ act: (pass) => (isDown(pass) ? never() : pass.followUp("20m")) }, { onWake });
  await svc.become("DOWN");
  await disarmWatch("svc", svc.run);
  expect(await svc.watch.done).toEqual({ event: "gone" });
  expect(onWake.mock.lastCall[0].event).toBe("gone");
  for (const begin of [startWatch, tick, beginPass])
    expect((await begin(svc.runbook, svc.run)).error.code).toBe("disarmed");
  await armWatch(svc.runbook, svc.run);
  await armWatch(svc.runbook, svc.run);
  await svc.start();
  await svc.clock.advance("1h");
  expect(svc.acts()).toEqual(["0 start", "1 change"]);
  expect(svc.events("pass")).toHaveLength(3);
});
