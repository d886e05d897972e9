import { defineRules } from "@watch/core";
import { describe, expect, test, vi } from "vitest";
import * as z from "zod/mini";
import { defineWatch, givenAtStart, memoryStore, runbookPage, startWatch, tick } from "../src/index.ts";
import { acting, ask, isDown, never, rig, START, started, typeProhibition } from "./rig.ts";

const HOUR = 3_600_000;
const hold = {
  class: "prohibition",
  key: "hold",
  text: "Do not restart.",
  while: "busy",
  forbids: ["restart"],
};
const trap = { class: "trap", key: "cache", text: "Warming the cache does not help." };
const sleep = (svc, ms) => new Promise((resolve) => svc.clock.after(ms, resolve));

describe("the order of a pass", () => {
  test("is the heartbeat, the checks as listed, the conditions, act, and then the ledger", async () => {
    const steps = [];
    const step = (name) => () => steps.push(name) > 0;
    const svc = await rig({
      checks: { b: step("b"), a: step("a") },
      conditions: { busy: step("busy"), uncited: step("uncited") },
      standing: [hold],
      async act(pass) {
        pass.record(trap);
        steps.push(`act, next wake ${(await svc.status()).nextWake !== null}`);
        steps.push(`written ${(await svc.text("ledger.md")).includes(trap.text)}`);
      },
    });
    await svc.start();
    expect(steps).toEqual(["b", "a", "busy", "act, next wake true", "written false"]);
    expect(await svc.text("ledger.md")).toContain(trap.text);
  });

  test("has the heartbeat stored while the first check still hangs", async () => {
    const svc = await started({ checks: { svc: never } });
    expect(JSON.parse(await svc.text("bookkeeping.json")).timers.heartbeatAt).toBe(START + HOUR);
  });

  test("runs one at a time, on a frozen board, and news waits its turn", async () => {
    const svc = await acting({ act: (pass) => isDown(pass) && sleep(svc, 300_000) });
    await svc.become("DOWN");
    await svc.become("SLOW", "10m");
    expect(svc.acts()).toEqual(["0 start", "1 change", "6 change"]);
    expect(svc.passes.map(({ board }) => board.svc.value)).toEqual(["UP", "DOWN", "SLOW"]);
    expect(svc.passes[2].changes.svc).toMatchObject({ from: "DOWN", to: "SLOW" });
  });
});

describe("the board", () => {
  test("comes from the checks and never from the ledger", async () => {
    const svc = await acting({ every: "1d", act: (pass) => pass.followUp("5m") });
    await svc.edit("ledger.md", (text) => text.replace("svc is UP.", "svc is FINE."));
    await svc.become("DOWN", "5m");
    expect(svc.acts()).toEqual(["0 start", "5 change+follow-up"]);
    expect((await svc.line("board:svc")).text).toBe("svc is DOWN.");
  });

  test("reuses the poll that woke the pass, but not on a retry", async () => {
    const svc = await acting({
      act: (pass) => isDown(pass) && pass.attempt === 1 && Promise.reject(new Error("no")),
    });
    await svc.become("DOWN");
    expect(svc.world.polls).toBe(2);
    await svc.clock.advance("30s");
    expect(svc.world.polls).toBe(3);
  });

  test("holds watched text that sounds like narrative, since nobody is asked about the watch's own lines", async () => {
    const svc = await acting();
    await svc.become("I thought it was the disk");
    expect((await svc.line("board:svc")).text).toBe("svc is I thought it was the disk.");
    expect(svc.events("refused")).toEqual([]);
  });
  test("is polled again for a wake that has been held for hours", async () => {
    const svc = await acting({
      every: { trigger: "push" },
      maxSpend: 1,
      act: (pass) => pass.board.svc.value === "UP" && pass.spend({ usd: 1, model: "large" }),
    });
    svc.world.state = "DOWN";
    svc.watch.trigger();
    await svc.clock.advance("1m");
    await svc.become("WORSE", "6h");
    expect(svc.passes.map(({ board }) => board.svc.value)).toEqual(["UP", "WORSE"]);
  });

  test("is polled at a trigger, which wakes only for news", async () => {
    const svc = await acting({ every: "1d" });
    for (const state of ["UP", "DOWN"]) {
      svc.world.state = state;
      svc.watch.trigger();
      await svc.clock.advance("1m");
    }
    expect([svc.world.polls, svc.acts()]).toEqual([3, ["0 start", "1 change"]]);
  });

  test("triggered while act runs is told as soon as act has finished", async () => {
    const svc = await acting({ every: "1d", act: (pass) => isDown(pass) && sleep(svc, 120_000) });
    for (const state of ["DOWN", "SLOW"]) {
      svc.world.state = state;
      svc.watch.trigger();
      await svc.clock.advance("1m");
    }
    expect(svc.acts()).toEqual(["0 start", "0 change", "2 change"]);
  });

  test("is explained on the runbook's page", async () => {
    const { runbook } = await rig({ meanings: { svc: "DOWN means no orders." }, standing: [hold] });
    expect(runbookPage(runbook)).toMatch(/1\. \*\*svc\*\*.*DOWN means no orders.*Binds while busy/s);
  });
});

describe("standing lines", () => {
  const directive = { class: "directive", key: "do", text: "Drain first.", while: "busy" };
  const binding = (pass) => ["prohibition", "directive"].map((name) => pass.lines(name)[0].binds);

  test.each([
    ["true", { busy: () => true }, [true, true]],
    ["false", { busy: () => false }, [false, false]],
    ["unmeasurable", { busy: () => Promise.reject(new Error("no")) }, [true, false]],
    ["neither yes nor no", { busy: () => "maybe" }, [true, false]],
    ["not in the runbook", {}, [true, false]],
  ])("whose condition is %s bind or lapse on the safe side", async (_, conditions, expected) => {
    const svc = await acting({ conditions, standing: [hold, directive] });
    expect(binding(svc.passes[0])).toEqual(expected);
  });

  test("wake act once when their condition turns, and stay in the ledger", async () => {
    let busy = true;
    const svc = await acting({ conditions: { busy: () => busy }, standing: [hold] });
    busy = false;
    await svc.clock.advance("3h");
    expect(svc.acts()).toEqual(["0 start", "30 condition"]);
    expect(await svc.line("hold")).toBeDefined();
  });

  test("are outranked by a cited document that changed, and each version is news once", async () => {
    let text = "Freeze until Friday.";
    const act = (pass) => pass.place("static");
    const svc = await acting({ act }, { host: { readDocument: () => text } });
    await typeProhibition(svc, "- `freeze` Do not deploy.\n  - cites: plan.md");
    await svc.clock.advance("1h");
    text = "The freeze is over.";
    await svc.clock.advance("3h");
    text = "Frozen again.";
    await svc.clock.advance("3h");
    expect(svc.acts()).toEqual(["0 start", "120 document", "300 document"]);
    expect(svc.passes[1].lines("prohibition")[0].outrankedBy.text).toBe("The freeze is over.");
  });

  test("of an exempt class still refuse an action once their rule set is gone", async () => {
    const rules = defineRules({
      classes: { freeze: { kind: "standing", exempt: true, forbids: () => ["restart"] } },
    });
    const first = await acting({
      rules,
      act: (pass) => pass.record({ class: "freeze", key: "year-end", text: "Change nothing." }),
    });
    await first.stop();
    const act = (pass) => pass.intervene({ action: "restart" }, () => {});
    const next = await acting({ act }, { store: first.store, state: "DOWN" });
    await next.clock.advance("1m");
    expect(next.outcomes()).toEqual(["year-end"]);
  });

  test("that the runbook declares are written, rewritten and retired with it", async () => {
    const first = await acting({ standing: [hold, trap] });
    expect(await first.line("hold")).toMatchObject({ source: "runbook", forbids: ["restart"] });
    await first.stop();
    const next = await acting({ standing: [{ ...hold, text: "Never restart." }] }, { store: first.store });
    await next.clock.advance("30m");
    expect((await next.line("hold")).text).toBe("Never restart.");
    expect(await next.line("cache")).toBeUndefined();
  });

  test("that the runbook declares come back if deleted, and act cannot retire them", async () => {
    const svc = await acting({ standing: [trap], act: (pass) => pass.retire("cache") });
    expect(svc.events("refused")).toMatchObject([{ what: "cache" }]);
    await svc.edit("ledger.md", (text) => text.replace(/- `cache`.*\n( {2}.*\n)*/, ""));
    await svc.become("DOWN");
    expect(await svc.line("cache")).toBeDefined();
  });

  test("declared twice throw at definition", () => {
    expect(() => defineWatch({ name: "a", standing: [trap, trap] })).toThrow(/declared twice/);
  });
});

describe("quiet passes", () => {
  test("refresh the evidence and count the streak without act", async () => {
    const svc = await acting();
    await svc.clock.advance("2h");
    expect(svc.acts()).toEqual(["0 start"]);
    expect((await svc.line("board:svc")).evidence).toBe("2026-08-09T20:00:00Z");
    expect((await svc.line("pass:quiet-streak")).text).toBe("3 quiet passes in a row.");
    expect(await svc.text("retired.md")).toBeUndefined();
  });

  test("leave no pass record", async () => {
    const svc = await acting({ act: (pass) => pass.quiet() });
    await svc.become("DOWN", "3h");
    expect(svc.events("pass").length).toBeGreaterThan(3);
    expect((await svc.lines()).filter(({ kind }) => kind === "record")).toEqual([]);
  });
  test("suggest no retirement until the last ping is resolved", async () => {
    const svc = await acting(
      { every: "1h", act: (pass) => (isDown(pass) ? ask(pass) : pass.resolve("down")) },
      { state: "DOWN" },
    );
    await svc.clock.advance("60h");
    expect(svc.sent.map(({ key }) => key)).toEqual(["down"]);
    await svc.become("UP", "60h");
    expect(svc.sent.map(({ key }) => key)).toEqual(["down", "down", "watch:retire"]);
  });

  test("prune, where a pass that acts does not", async () => {
    const svc = await acting();
    await svc.become("DOWN");
    expect(await svc.text("retired.md")).toContain("svc is UP.");
    await svc.clock.advance("30m");
    expect(await svc.text("retired.md")).not.toContain("svc is UP.");
    expect(await svc.text("archive/2026-08-09.md")).toContain("svc is UP.");
  });

  test("are not awaited once a mebibyte is retired", async () => {
    const act = (pass) => {
      for (let n = 0; n < 80; n++)
        pass.record({ class: "mechanism", key: "big", text: `${n} ${"x".repeat(14_000)}` });
    };
    const svc = await acting({ act });
    expect((await svc.text("archive/2026-08-09.md")).length).toBeGreaterThan(2 ** 20);
  });

  test("include one that act calls quiet", async () => {
    const svc = await acting({ act: (pass) => isDown(pass) || pass.quiet() });
    expect((await svc.status()).quietStreak).toBe(1);
    await svc.become("DOWN");
    expect((await svc.status()).quietStreak).toBe(0);
  });

  test("do not happen with no checks, where every heartbeat acts", async () => {
    const svc = await acting({ checks: {} });
    await svc.clock.advance("2h");
    expect(svc.acts()).toEqual(["0 start", "60 heartbeat", "120 heartbeat"]);
  });

  test.each([
    [48, 1],
    ["never", 0],
  ])("with retireAfter %s suggest retirement %i times, and retire nothing", async (retireAfter, times) => {
    const svc = await started({ every: "1h", retireAfter });
    await svc.clock.advance("46h");
    expect(svc.sent).toEqual([]);
    await svc.clock.advance("60h");
    expect(svc.sent.map(({ key }) => key)).toEqual(Array(times).fill("watch:retire"));
    expect((await svc.status()).health).toBe("alive");
  });
});

describe("pacing", () => {
  const minutes = (svc) => svc.events("pass").map(({ at }) => (Date.parse(at) - START) / 60_000);

  test.each([
    ["static", [0, 60, 120], 1],
    [undefined, [0, 30, 60, 120], 1],
    ["active", [0, 30, 60, 90, 120], 5],
  ])("a board placed %s has passes at minutes %j", async (board, expected, acts) => {
    const svc = await acting({
      act: (pass) => board && pass.reasons[0].event === "start" && pass.place(board),
    });
    await svc.clock.advance("2h");
    expect([minutes(svc), svc.passes.length]).toEqual([expected, acts]);
  });

  test.each(["14m", "61m"])("a pace of %s throws at definition", (pace) => {
    expect(() => defineWatch({ name: "a", pace })).toThrow('"15m" to "60m"');
  });

  test("an active board rests once it is placed static", async () => {
    const svc = await acting({ pace: "15m", act: (pass) => pass.place(isDown(pass) ? "static" : "active") });
    await svc.clock.advance("20m");
    await svc.become("DOWN", "2h");
    expect(svc.acts()).toEqual(["0 start", "15 paced", "21 change"]);
  });

  test("a follow-up outlives a restart, and replaces one with the same note", async () => {
    const svc = await acting({
      act: (pass) => pass.reasons[0].event === "follow-up" || pass.followUp("10m", "look"),
    });
    await svc.become("DOWN");
    await svc.restart();
    await svc.clock.advance("1h");
    expect(svc.acts()).toEqual(["0 start", "1 change", "11 follow-up"]);
  });

  test("following up at once does not spin", async () => {
    const svc = await acting({ act: (pass) => pass.followUp("0s") });
    await svc.clock.advance("3s");
    expect(svc.passes).toHaveLength(4);
  });

  test("a clock that goes back holds up no poll, timer or fact", async () => {
    const svc = await acting({ act: (pass) => pass.reasons[0].event === "start" && pass.followUp("10m") });
    await svc.clock.jumpTo(START - 24 * HOUR);
    await svc.become("DOWN", "12m");
    expect(svc.passes.map(({ reasons }) => reasons[0].event)).toEqual(["start", "change", "follow-up"]);
    expect((await svc.line("board:svc")).text).toBe("svc is DOWN.");
  });
});

describe("the commit", () => {
  const memo = z.object({ passes: z._default(z.number(), 0) });

  test.each([
    ["throws", () => Promise.reject(new Error("no"))],
    ["hangs", never],
    ["returns late", (svc) => sleep(svc, 610_000)],
  ])("an act that %s commits nothing and loses no wake", async (_, misbehave) => {
    const svc = await acting({
      memo,
      async act(pass) {
        if (!isDown(pass) || pass.attempt > 1) return;
        pass.memo.passes = 99;
        pass.record(trap);
        pass.record({ key: "plan", text: "Ship on Friday.", need: "no", about: "plan" });
        pass.followUp("1m");
        ask(pass);
        await misbehave(svc);
      },
    });
    await svc.become("DOWN", "20m");
    const [, failed, retried, ...rest] = svc.passes;
    expect([retried.id, retried.attempt, retried.changes.svc.to]).toEqual([failed.id, 2, "DOWN"]);
    expect([rest, svc.sent, retried.memo]).toEqual([[], [], { passes: 0 }]);
    expect([await svc.line("cache"), await svc.text("plan.md")]).toEqual([undefined, undefined]);
  });

  test("act is aborted after ten minutes, and tried again half a minute later", async () => {
    const svc = await acting({ act: (pass) => pass.attempt === 1 && never() });
    await svc.clock.advance(599_999);
    expect(svc.passes[0].signal.aborted).toBe(false);
    await svc.clock.advance(1);
    expect(svc.passes[0].signal.aborted).toBe(true);
    await svc.clock.advance("1m");
    expect(svc.acts()).toEqual(["0 start", "10.5 start"]);
  });
  test("holds the edits, the pings, the memo and the end of the wake in one write", async () => {
    const store = memoryStore();
    const commit = vi.spyOn(store, "commit");
    const act = (pass) => {
      if (!isDown(pass)) return;
      pass.record(trap);
      ask(pass);
      pass.memo.passes = 7;
    };
    await (await acting({ memo, act }, { store })).become("DOWN");
    const writes = commit.mock.calls.flatMap(([, writes]) => writes);
    const first = writes.find(({ text }) => text.includes(trap.text) || text.includes("Take over?"));
    expect(first.document).toBe("bookkeeping.json");
    expect(JSON.parse(first.text)).toMatchObject({
      wake: null,
      memo: { passes: 7 },
      edits: expect.arrayContaining([expect.objectContaining({ key: "cache" })]),
      pings: { outbox: [{ message: { key: "down" } }] },
    });
  });
  test("keeps a lesson about the instruments in a Markdown file when it is given no other home", async () => {
    const svc = await acting({
      act: (pass) => pass.record({ key: "lag", text: "The probe lags.", need: "no", about: "instrument" }),
    });
    expect(await svc.text("memory.md")).toContain("The probe lags.");
  });

  test("a stop aborts act, and its wake comes again at the next start", async () => {
    const svc = await acting({ act: (pass) => pass.attempt === 1 && never() });
    await svc.restart();
    expect(svc.passes[0].signal.aborted).toBe(true);
    expect(svc.passes[1]).toMatchObject({ id: svc.passes[0].id, attempt: 2 });
  });

  test("keeps a recorded prohibition, one typed meanwhile, and the board line", async () => {
    const svc = await acting({
      act: (pass) => pass.record({ class: "prohibition", key: "a", text: "No deploys." }),
    });
    await typeProhibition(svc, "- `b` No restarts.");
    await svc.become("DOWN");
    expect((await svc.lines()).map(({ text }) => text)).toEqual(
      expect.arrayContaining(["No deploys.", "No restarts.", "svc is DOWN."]),
    );
  });

  test("lets the file win where a person changed the same line", async () => {
    const svc = await acting({
      async act(pass) {
        pass.record({ class: "mechanism", key: "m", text: `Seen ${pass.board.svc.value}.` });
        if (isDown(pass)) await svc.edit("ledger.md", (text) => text.replace("Seen UP.", "By hand."));
      },
    });
    await svc.become("DOWN");
    expect((await svc.line("m")).text).toBe("By hand.");
    expect(svc.events("refused")).toMatchObject([{ what: "m", code: "file-wins" }]);
  });

  test("sends refused lines to their homes in the same pass", async () => {
    const instrument = vi.fn();
    const act = (pass) => {
      for (const about of ["plan", "instrument", undefined])
        pass.record({ key: "k", text: `About ${about}.`, need: "no", about });
    };
    const svc = await acting({ rules: defineRules({ destinations: { instrument } }), act });
    expect(await svc.text("plan.md")).toContain("About plan.");
    expect(instrument.mock.calls).toMatchObject([[{ text: "About instrument." }]]);
    expect([svc.events("refused").length, await svc.line("k")]).toEqual([3, undefined]);
  });

  test("of a quiet pass leaves the memo as it was", async () => {
    const svc = await acting({ memo, act: (pass) => pass.memo.passes++ });
    await svc.clock.advance("2h");
    await svc.become("DOWN");
    expect(svc.passes.map((pass) => pass.memo.passes)).toEqual([1, 2]);
  });

  test("keeps the memo through a restart, and fails a pass that spoils it", async () => {
    const svc = await acting({
      memo,
      act: (pass) => (pass.memo.passes = isDown(pass) ? "many" : pass.memo.passes + 1),
    });
    await svc.restart();
    await svc.become("SLOW");
    expect(svc.passes[1].memo).toEqual({ passes: 2 });
    await svc.become("DOWN");
    expect(svc.events("pass-failed")[0].error).toMatch(/memo.*passes/s);
  });
});

test("deps come from the runbook unless they are given at the start", async () => {
  expect((await acting({ deps: async () => "own" })).passes[0].deps).toBe("own");
  expect((await acting({ deps: givenAtStart() }, { deps: "given" })).passes[0].deps).toBe("given");
  const { runbook, run } = await rig({ deps: givenAtStart() });
  expect((await startWatch(runbook, run))._unsafeUnwrapErr().code).toBe("no-deps");
});

describe("liveness", () => {
  test("a live process whose act has hung for three heartbeats is overdue", async () => {
    const svc = await acting({ timeout: "1d", act: (pass) => isDown(pass) && never() });
    await svc.become("DOWN", "3h");
    expect(await svc.status()).toMatchObject({ health: "overdue", polls: 181 });
  });

  test("it is overdue from two heartbeats after its last pass", async () => {
    const svc = await acting({ timeout: "1d", act: (pass) => isDown(pass) && never() });
    await svc.become("DOWN", 2 * HOUR - 1);
    expect((await svc.status()).health).toBe("alive");
    await svc.clock.advance(1);
    expect((await svc.status()).health).toBe("overdue");
  });

  test.each([
    ["1m", "179s"],
    ["5s", "119s"],
  ])(
    "a watch that tick polled every %s is dead once more than %s pass with no poll",
    async (every, silence) => {
      const svc = await rig({ every });
      await tick(svc.runbook, svc.run);
      await svc.clock.advance(silence);
      expect((await svc.status()).health).toBe("alive");
      await svc.clock.advance("1s");
      expect((await svc.status()).health).toBe("dead");
    },
  );

  test("status warns when over a quarter of polls wake", async () => {
    const svc = await started();
    for (let n = 0; n < 8; n++) await svc.become(`state ${n}`);
    expect((await svc.status()).warnings).toEqual([expect.stringContaining("quarter")]);
  });

  test("the outside switch is called after each completed heartbeat, and no other pass", async () => {
    const afterHeartbeat = vi.fn(() => "ok");
    const svc = await acting({ afterHeartbeat });
    await svc.become("DOWN", "2h");
    expect(afterHeartbeat).toHaveBeenCalledTimes(3);
  });
});

describe("trouble stays where it is", () => {
  const boom = () => {
    throw new Error("boom");
  };

  test.each([
    ["throws", boom],
    ["rejects", async () => boom()],
  ])("a listener that %s is reported, and the watch goes on", async (_, listener) => {
    const codes = [];
    const onError = ({ code }) => codes.push(code) && listener();
    const svc = await acting({ act: (pass) => isDown(pass) && ask(pass) }, { onEvent: listener, onError });
    await svc.become("DOWN", "5m");
    expect([svc.acts(), svc.sent.length]).toEqual([["0 start", "1 change"], 1]);
    expect(new Set(codes)).toEqual(new Set(["listener-failed"]));
  });

  test("a watch whose act throws or hangs delays no other", async () => {
    const svc = await acting();
    const others = [];
    for (const act of [boom, never])
      others.push((await startWatch(defineWatch({ name: act.name, act }), svc.run))._unsafeUnwrap());
    await svc.become("DOWN");
    expect(svc.acts()).toEqual(["0 start", "1 change"]);
    expect(svc.events("pass-failed")[0].watch).toBe("boom");
    await Promise.all([...others.map((watch) => watch.stop()), svc.clock.advance(0)]);
  });

  test("a hung probe or sink delays no other watch, sink or pass", async () => {
    const send = vi.fn();
    const sinks = [
      { name: "slow", send: never },
      { name: "quick", send },
    ];
    const svc = await acting({ sinks, act: (pass) => ask(pass, { key: pass.board.svc.value }) });
    await startWatch(defineWatch({ name: "other", every: "1s", checks: { never } }), svc.run);
    await svc.become("DOWN");
    expect([svc.acts(), send.mock.calls.length]).toEqual([["0 start", "1 change"], 2]);
  });
});
