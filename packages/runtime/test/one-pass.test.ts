import { retire, streamReading } from "@watch/core";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { answerPing, beginPass, editLedger, endPass, intervene } from "../src/index.ts";
import { recordEvidence, threshold } from "../src/measuring.ts";
import { DRIVERS, driven, latch } from "./drivers.ts";
import { never, rig } from "./rig.ts";

const ROLLBACK = { action: "rollback", subject: "api" };
const evidence = [{ subject: "svc", value: "down", source: "the test" }];
const spend = (svc, usd) =>
  recordEvidence(
    "svc",
    [{ type: "spend", agent: "svc", model: "m", usd, at: new Date(svc.clock.now()).toISOString() }],
    svc.run,
  );
const completed = (svc) => svc.events("pass").filter(({ id }) => svc.seen.some((pass) => pass.id === id));

describe.each(Object.keys(DRIVERS))("a pass driven by %s", (driver) => {
  const drive = (...given) => driven(driver, ...given);
  /** Has the check give a new state, and polls it. */
  const change = async (svc, state) => {
    svc.world.state = state;
    await svc.trigger();
  };

  test("is refused at its end once another has taken over, and the other goes on", async () => {
    const [first, second] = [latch(), latch()];
    const svc = await drive(({ attempt }) => (attempt === 1 ? first : second).opened);
    await change(svc, "2");
    svc.world.state = "3";
    await svc.takeOver();
    first.open();
    await svc.clock.advance(0);
    expect(svc.seen).toMatchObject([{ state: "2" }, { state: "3", attempt: 2 }]);
    expect([completed(svc), (await svc.status()).pendingWake.attempt]).toEqual([[], 2]);

    second.open();
    await svc.advance();
    expect([completed(svc).length, (await svc.status()).pendingWake]).toEqual([1, null]);
    if (driver === "agent") expect(svc.endings).toEqual(["ended", "taken-over", "ended"]);
  });

  test("is held at maxSpend, with one ping, and one recovery the next day", async () => {
    const svc = await drive(() => {}, { maxSpend: 5 });
    await spend(svc, 5);
    await change(svc, "DOWN");
    expect((await beginPass(svc.runbook, svc.run)).error.code).toBe("max-spend");
    await svc.advance("5h");
    expect([svc.seen, svc.sent.map(({ type }) => type)]).toEqual([[], ["report"]]);
    await svc.advance("2h");
    expect([svc.seen.length, svc.sent.map(({ type }) => type)]).toEqual([1, ["report", "recovery"]]);
  });

  test("is followed at once by news that was triggered while it ran", async () => {
    const slow = latch();
    const svc = await drive(() => slow.opened, { every: "1d" });
    await change(svc, "2");
    await change(svc, "3");
    slow.open();
    await svc.advance();
    expect(svc.seen.map(({ state }) => state)).toEqual(["2", "3"]);
  });

  test("pings a red threshold with the number that it was given", async () => {
    let p95 = 10;
    const checks = { slow: threshold("p95 > 1000", { metric: () => p95 }) };
    const svc = await drive(() => {}, { checks });
    p95 = 4321;
    await svc.trigger();
    expect(svc.sent).toMatchObject([{ key: "red:slow", evidence: [{ value: "4321" }] }]);
  });

  test.each(["in turn", "at once"])("runs an intervention once when it is called twice %s", async (how) => {
    const running = latch();
    const work = vi.fn(() => running.opened);
    let results;
    const svc = await drive(async ({ intervene }) => {
      const first = intervene(ROLLBACK, work);
      if (how === "in turn") await first;
      results = await Promise.all([first, intervene(ROLLBACK, work)]);
    });
    await change(svc, "DOWN");
    running.open();
    await svc.advance();
    expect([results.map(({ outcome }) => outcome), work.mock.calls.length]).toEqual([
      ["done", "already-done"],
      1,
    ]);
  });

  test("runs one again after it failed, or when asked to, within its limit", async () => {
    const work = vi.fn().mockRejectedValueOnce(new Error("busy"));
    const outcomes = [];
    const svc = await drive(async ({ intervene }) => {
      for (const again of [false, false, false, true, true])
        outcomes.push((await intervene({ ...ROLLBACK, limit: 3, per: "1h", again }, work)).outcome);
    });
    await change(svc, "DOWN");
    expect(outcomes).toEqual(["failed", "done", "already-done", "done", "refused"]);
  });

  test("knows an action under another spelling on a retry", async () => {
    const work = vi.fn();
    const outcomes = [];
    const svc = await drive(async ({ attempt, intervene, events }) => {
      if (events.includes("outcome") && attempt === 1) return;
      outcomes.push((await intervene({ action: attempt === 1 ? "rollback" : "Roll-back" }, work)).outcome);
      if (attempt === 1) throw new Error("confused");
    });
    await change(svc, "DOWN");
    await svc.advance("10m");
    expect([outcomes, work.mock.calls.length]).toEqual([["done", "already-done"], 1]);
  });

  test("does not repeat what was run just after its time ran out", async () => {
    const work = vi.fn();
    const svc = await drive(({ attempt, intervene, events }) => {
      if (attempt > 1) return intervene(ROLLBACK, work);
      return events.includes("outcome") || never();
    });
    await change(svc, "DOWN");
    await svc.advance("301s");
    expect((await intervene(svc.runbook, ROLLBACK, work, svc.run)).value.outcome).toBe("done");
    await svc.advance("2m");
    expect([svc.seen[1].attempt, work.mock.calls.length]).toEqual([2, 1]);
  });

  test("keeps the password in an intervention's error out of every file and ping", async () => {
    const svc = await drive(async ({ intervene, ping }) => {
      const { reason } = await intervene(ROLLBACK, () =>
        Promise.reject(new Error("no postgres://app:hunter2@db")),
      );
      await ping({ key: "failed", report: reason, evidence });
    });
    await change(svc, "DOWN");
    const files = await Promise.all((await svc.store.list("svc")).map(svc.text));
    expect(svc.sent[0].body).toContain("postgres://***@db");
    expect(JSON.stringify([files, svc.journal, svc.sent])).not.toContain("hunter2");
  });

  test("has a command's value on its board where the check was a log", async () => {
    const log = {
      source: "app.log",
      timeout: 1000,
      read: async () => streamReading({ items: [], cursor: 0 }),
    };
    const svc = await drive(() => {}, { checks: { svc: log } });
    await svc.takeOver({ killed: true, edit: { checks: { svc: () => "READY" } } });
    await svc.trigger();
    expect(svc.seen.map(({ state }) => state)).toEqual(["READY"]);
    expect((await svc.lines()).find(({ key }) => key === "board:svc").text).toBe("svc is READY.");
  });

  test("sees the present state when an answer wakes it just after a poll", async () => {
    const svc = await drive(({ ping }) => ping({ key: "down", ask: "Take over?", evidence }));
    await change(svc, "DOWN");
    await svc.advance("3h");
    svc.world.state = "WORSE";
    await answerPing(svc.runbook, svc.sent[0].id, { by: "operator", text: "yes" }, svc.run);
    await svc.advance();
    expect(svc.seen.at(-1)).toMatchObject({ events: ["change", "answer"], state: "WORSE" });
  });

  test("is told that instances which differ only in private fields cannot be measured", async () => {
    class Health {
      #up = true;
      isUp() {
        return this.#up;
      }
    }
    const svc = await drive(() => {});
    await change(svc, new Health());
    await svc.advance("2m");
    expect(svc.wakes().at(-1).changes).toMatchObject([
      { to: null, error: expect.stringContaining("Health") },
    ]);
  });

  test("leaves two entries in the history for a line that is recorded and retired twice", async () => {
    const trap = { class: "trap", key: "cache", text: "Warming the cache does not help." };
    const svc = await drive(({ record }) => record(trap), { every: "1d" });
    for (const state of ["2", "3"]) {
      await change(svc, state);
      await editLedger(
        "svc",
        (ledger) => retire(ledger, "cache", { by: "operator" }, svc.clock.now()),
        svc.run,
      );
      await svc.advance("1s");
    }
    expect((await svc.text("retired.md")).split(trap.text)).toHaveLength(3);
  });

  test("is recorded as an ask that went unanswered when its time runs out", async () => {
    const svc = await drive(never);
    await change(svc, "DOWN");
    await svc.advance("301s");
    const rows = [];
    for await (const line of svc.store.read("svc", "evidence")) rows.push(JSON.parse(line));
    expect(rows.at(-1)).toEqual(expect.objectContaining({ type: "ask", id: svc.seen[0].id }));
    expect(rows.at(-1).repliedAt).toBeUndefined();
    expect(svc.events("pass-failed")).toHaveLength(1);
  });
});

test("none of 1,010 subjects runs again when a pass is retried", async () => {
  const work = vi.fn();
  const subjects = Array.from({ length: 1010 }, (_, n) => `pod-${n}`);
  const svc = await driven("act", async ({ attempt, intervene, events }) => {
    if (attempt === 1 && events.includes("outcome")) return;
    for (const subject of attempt === 1 ? subjects : [...subjects.slice(0, 15), ...subjects.slice(-15)])
      await intervene({ action: "restart", subject }, work);
    if (attempt === 1) throw new Error("confused");
  });
  svc.world.state = "DOWN";
  await svc.advance("10m");
  expect([svc.seen[1].attempt, work.mock.calls.length]).toEqual([2, 1010]);
});

describe("an intervention that another process is running", () => {
  const elsewhere = (svc, overrides) => ({ ...svc.run, store: { ...svc.store }, ...overrides });

  test("is joined, however long it takes", async () => {
    const svc = await rig();
    const running = latch();
    const work = vi.fn(() => running.opened);
    const calls = [1, 2].map(() => intervene(svc.runbook, ROLLBACK, work, elsewhere(svc)));
    await svc.clock.advance("1m");
    running.open();
    await svc.clock.advance("1s");
    const outcomes = (await Promise.all(calls)).map(({ value }) => value.outcome);
    expect([outcomes.sort(), work.mock.calls.length]).toEqual([["already-done", "done"], 1]);
  });

  test("has an unknown outcome within ten seconds of that process's death", async () => {
    const svc = await rig();
    const stoppedClock = { now: svc.clock.now, after: () => () => {} };
    void intervene(svc.runbook, ROLLBACK, never, elsewhere(svc, { clock: stoppedClock }));
    await svc.clock.advance(0);
    const second = intervene(svc.runbook, ROLLBACK, never, elsewhere(svc));
    await svc.clock.advance("10s");
    expect((await second).value.outcome).toBe("unknown-outcome");
  });
});

describe("with no process running, an agent's pass", () => {
  test("delivers its own pings, and calls out after a heartbeat", async () => {
    const afterHeartbeat = vi.fn(() => "ok");
    const svc = await rig({
      checks: { slow: threshold("p95 > 1000", { metric: () => 4321 }) },
      afterHeartbeat,
    });
    const { token } = (await beginPass(svc.runbook, svc.run))._unsafeUnwrap();
    await endPass(svc.runbook, { token }, svc.run);
    expect([svc.sent.map(({ key }) => key), afterHeartbeat.mock.calls.length]).toEqual([["red:slow"], 1]);
  });

  test("cannot intervene once it has been taken over", async () => {
    const svc = await rig();
    const { token } = (await beginPass(svc.runbook, svc.run))._unsafeUnwrap();
    await beginPass(svc.runbook, { ...svc.run, force: true });
    expect((await intervene(svc.runbook, ROLLBACK, vi.fn(), { ...svc.run, token })).value.code).toBe(
      "pass-over",
    );
  });
});

test("every driver gives the same wakes, pings, interventions and ledger, through crashes, lapses and takeovers", async () => {
  const step = fc.record({
    state: fc.constantFrom("UP", "DOWN", "SLOW", "ODD"),
    fault: fc.constantFrom("none", "crash", "lapse", "takeover"),
    // Whether the fault strikes before the intervention or after it.
    early: fc.boolean(),
    minutes: fc.constantFrom(1, 7, 45, 130),
  });

  async function play(driver, steps) {
    const ran = [];
    let fault;
    const svc = await driven(driver, async ({ id, state, intervene, ping, record }) => {
      const stall = fault;
      fault = undefined;
      if (stall?.early) return stall.until;
      const restart = { action: "restart", limit: 2, per: "3h" };
      const result = state === "DOWN" ? await intervene(restart, () => ran.push(id)) : undefined;
      if (stall) return stall.until;
      if (result?.outcome === "refused") await ping({ key: "down", ask: "Take over?", evidence });
      if (state === "ODD") await record({ class: "trap", key: "odd", text: "An odd reply is harmless." });
      return undefined;
    });
    for (const { state, fault: kind, early, minutes } of steps) {
      const resumed = latch();
      fault = kind === "none" ? undefined : { early, until: resumed.opened };
      svc.world.state = state;
      await svc.advance("1m");
      if (kind === "crash" || kind === "takeover") await svc.takeOver({ killed: kind === "crash" });
      if (kind === "lapse") await svc.advance("310s");
      if (kind !== "crash") resumed.open();
      fault = undefined;
      await svc.advance(kind === "lapse" ? "50s" : 0);
      await svc.advance(`${minutes}m`);
    }
    return {
      wakes: svc.seen.map(({ id, attempt, events, state }) => ({ id, attempt, events, state })),
      failures: svc.events("pass-failed").map(({ id, at, retryAt }) => ({ id, at, retryAt })),
      pings: svc.sent,
      ran,
      ledger: await svc.text("ledger.md"),
    };
  }

  const met = new Set();
  const agree = fc.asyncProperty(fc.array(step, { minLength: 3, maxLength: 8 }), async (steps) => {
    const expected = await play("act", steps);
    for (const driver of ["onWake", "tickCmd", "agent"])
      expect(await play(driver, steps), driver).toEqual(expected);
    expect(new Set(expected.ran).size).toBe(expected.ran.length);
    for (const part of ["failures", "pings", "ran"]) if (expected[part].length > 0) met.add(part);
  });
  await fc.assert(agree, { seed: 15, numRuns: 30 });
  expect(met.size).toBe(3);
});
