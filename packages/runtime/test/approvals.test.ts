import { streamReading } from "@watch/core";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import * as z from "zod";
import { answerPing, intervene, resolvePing, sendPing } from "../src/index.ts";
import { driven } from "./drivers.ts";
import { acting, never, rig } from "./rig.ts";

const ROLLBACK = { action: "rollback" };
const answer = (svc, id, option) => answerPing(svc.runbook, id, { by: "operator", option }, svc.run);
const asks = (svc) => svc.sent.filter(({ type }) => type === "ask");
const call = async (svc, given = ROLLBACK) => (await intervene(svc.runbook, given, svc.run))._unsafeUnwrap();

/** A watch that wants to roll back whenever its check is not `UP`, until it has. */
async function rollingBack(approval = true, definition = {}) {
  const ran = [];
  const svc = await acting({
    actions: {
      rollback: { description: "Go back one release.", approval, run: () => ran.push(svc.world.state) },
    },
    act: (pass) =>
      pass.board.svc.value === "UP" || pass.reasons[0].event === "outcome" || pass.intervene(ROLLBACK),
    ...definition,
  });
  await svc.become("v2");
  return Object.assign(svc, {
    ran,
    answer: (option, ask = asks(svc).at(-1)) =>
      answer(svc, ask.id, option).finally(() => svc.clock.advance(0)),
  });
}

describe("an action that needs approval", () => {
  test("is asked about once, runs once after a yes and a restart, and is asked about afresh next day", async () => {
    const svc = await rollingBack();
    expect(await call(svc)).toMatchObject({
      outcome: "refused",
      code: "awaiting-approval",
      ping: asks(svc)[0].id,
    });
    expect(svc.sent).toMatchObject([
      {
        options: ["yes", "no"],
        body: expect.stringContaining("Go back one release."),
        evidence: [{ value: "v2" }],
      },
    ]);
    await svc.stop();
    await answer(svc, asks(svc)[0].id, "yes");
    await svc.start();
    await svc.become("UP", "1d");
    expect([svc.ran, (await svc.status()).openPings]).toEqual([["v2"], []]);
    await svc.become("v2");
    expect([svc.ran, asks(svc).length]).toEqual([["v2"], 2]);
  });

  test("does not run on a yes to an ask about an earlier board", async () => {
    const svc = await rollingBack();
    const [aboutV2] = asks(svc);
    await svc.become("v3");
    expect(svc.sent[1]).toMatchObject({
      about: aboutV2.id,
      body: expect.stringContaining("withdrawn, because svc changed"),
    });
    expect((await svc.answer("yes", aboutV2)).error.code).toBe("not-open");
    expect([svc.ran, asks(svc)[1].evidence[0].value]).toEqual([[], "v3"]);
  });

  test.each([["v3"], [new Error("no reply")]])(
    "polls just before it runs, and does not if the check gives %s",
    async (state) => {
      const svc = await rollingBack();
      svc.world.state = state;
      await svc.answer("yes");
      expect(svc.ran).toEqual([]);
    },
  );

  test("does not hurry the outcome of an action that ran just before it was called", async () => {
    const restart = vi.fn();
    const svc = await acting({
      actions: { restart: { run: restart }, rollback: { approval: true, run() {} } },
      act: (pass) => pass.intervene({ action: "restart" }).then(() => pass.intervene(ROLLBACK)),
    });
    await svc.clock.advance("59s");
    expect([svc.acts(), restart.mock.calls.length]).toEqual([["0 start"], 1]);
  });

  test("outlasts one failed poll", async () => {
    const svc = await rollingBack();
    await svc.become(new Error("no reply"));
    await svc.become("v2");
    await svc.answer("yes");
    expect(svc.ran).toEqual(["v2"]);
  });

  test("is withdrawn when it expires, which wakes the watch", async () => {
    const svc = await rollingBack({ expiresIn: "90s" }, { every: "1d", heartbeat: "1d" });
    svc.watch.trigger();
    await svc.clock.advance("90s");
    expect(svc.sent[1].body).toContain("withdrawn, because it expired");
    expect(svc.passes.at(-1).reasons).toMatchObject([
      { event: "follow-up", reason: expect.stringContaining("expired") },
    ]);
  });

  test("is declined after a no until the ask would have expired, whatever moves or is resolved", async () => {
    const svc = await rollingBack({ expiresIn: "1h" });
    await svc.answer("no");
    await resolvePing(svc.runbook, { key: asks(svc)[0].key, silent: true }, svc.run);
    await svc.become("v3", "59m");
    expect([(await call(svc)).code, asks(svc).length]).toEqual(["declined", 1]);
    await svc.clock.advance("1m");
    expect((await call(svc)).code).toBe("awaiting-approval");
  });

  test("can be approved while a counter changes at every poll and a log grows", async () => {
    let count = 0;
    const log = {
      source: "log",
      timeout: 1000,
      read: async () => streamReading({ items: [`line ${count}`], cursor: count }),
    };
    const run = vi.fn();
    const svc = await acting({
      checks: { svc: () => "v2", counter: () => count++, log },
      actions: { rollback: { approval: true, run } },
      act: (pass) => run.mock.calls.length > 0 || pass.intervene(ROLLBACK),
    });
    await svc.clock.advance("1h");
    expect(asks(svc)).toHaveLength(3);
    expect(asks(svc)[2].body).toContain("a yes holds whatever they do next: counter.");
    await answer(svc, asks(svc)[2].id, "yes");
    await svc.clock.advance(0);
    expect(run).toHaveBeenCalledOnce();
  });

  test("is asked about on a fresh poll, and a withdrawal wakes the watch although the gate would not", async () => {
    const actions = { rollback: { approval: true, run() {} } };
    const svc = await acting({ actions, bounds: { confirm: "1h" } });
    svc.world.state = "v2";
    await call(svc);
    await svc.clock.advance(0);
    expect(asks(svc)).toMatchObject([{ evidence: [{ value: "v2" }] }]);
    await svc.become("v3");
    expect(svc.passes.at(-1).reasons).toMatchObject([{ reason: expect.stringContaining("svc changed") }]);
  });

  test("stays within its limit whatever the operator has said", async () => {
    const run = vi.fn();
    const rollback = { approval: true, limit: 1, per: "1h", input: z.string(), run };
    const svc = await rig({ actions: { rollback } });
    const calls = ["v1", "v2"].map((input) => ({ ...ROLLBACK, input }));
    for (const given of calls) (await answer(svc, (await call(svc, given)).ping, "yes"))._unsafeUnwrap();
    expect([await call(svc, calls[0]), await call(svc, calls[1])]).toMatchObject([
      { outcome: "done" },
      { code: "limit" },
    ]);
    expect(run).toHaveBeenCalledOnce();
  });

  test("depends only on the checks that it names", async () => {
    let count = 0;
    const run = vi.fn();
    const svc = await rig({
      checks: { svc: () => "v2", counter: () => count++ },
      actions: { rollback: { approval: { on: ["svc"] }, run } },
    });
    await answer(svc, (await call(svc)).ping, "yes");
    expect((await call(svc)).outcome).toBe("done");
  });

  test("shows its command and input, and a yes is for that subject and input alone", async () => {
    const runAction = vi.fn(async () => "");
    const scale = {
      approval: true,
      subjects: ["api", "web"],
      input: z.object({ to: z.number() }),
      command: "./scale.sh",
    };
    const svc = await rig({ actions: { scale } }, { host: { runAction } });
    const approved = { action: "scale", subject: "api", input: { to: 2 } };
    await answer(svc, (await call(svc, approved)).ping, "yes");
    expect(svc.sent[0].body).toContain(
      'May I run scale api, once?\nIt runs: ./scale.sh\nIts input: {"to":2}',
    );
    for (const other of [{ input: { to: 0 } }, { subject: "web" }])
      expect((await call(svc, { ...approved, ...other })).code).toBe("awaiting-approval");
    expect([(await call(svc, approved)).outcome, runAction.mock.calls.length]).toEqual(["done", 1]);
  });

  test("is not approved by a yes to someone else's ask under its key", async () => {
    const svc = await rig({ actions: { rollback: { approval: true, run() {} } } });
    const evidence = [{ subject: "svc", value: "UP", source: "the test" }];
    const forged = await sendPing(
      svc.runbook,
      { key: "approval:rollback", ask: "Coffee?", options: ["yes", "no"], evidence },
      svc.run,
    );
    await answer(svc, forged.value.id, "yes");
    expect((await call(svc)).code).toBe("awaiting-approval");
  });

  test("is not used up by a reply that is neither yes nor no", async () => {
    const svc = await rollingBack();
    const reply = (text) => answerPing(svc.runbook, asks(svc)[0].id, { by: "operator", text }, svc.run);
    expect((await reply("which release?")).error.code).toBe("unknown-option");
    await reply("Yes");
    await svc.clock.advance(0);
    expect(svc.ran).toEqual(["v2"]);
  });
});

describe("a prohibition that an approval lets past", () => {
  const line = {
    class: "prohibition",
    key: "ask-first",
    text: "Ask before a rollback.",
    forbids: ["rollback"],
    unless: "approved",
  };
  const rollBack = async (svc) => (await intervene(svc.runbook, ROLLBACK, () => {}, svc.run))._unsafeUnwrap();

  test("lets one run past for each yes, and stays", async () => {
    const svc = await rig({ standing: [line] });
    await answer(svc, (await rollBack(svc)).ping, "yes");
    expect(svc.sent[0].body).toContain("ask-first forbids it without your yes");
    expect([(await rollBack(svc)).outcome, (await rollBack(svc)).code]).toEqual([
      "done",
      "awaiting-approval",
    ]);
  });

  test("does not get it past another prohibition", async () => {
    let frozen = false;
    const freeze = { ...line, key: "freeze", while: "frozen", unless: undefined };
    const svc = await rig({ standing: [line, freeze], conditions: { frozen: () => frozen } });
    await answer(svc, (await rollBack(svc)).ping, "yes");
    frozen = true;
    expect((await rollBack(svc)).by).toBe("freeze");
  });
});

test("an action runs at most once for each yes, and only on the state that was asked about", async () => {
  const step = fc.oneof(
    fc.record({ state: fc.constantFrom("v1", "v2", "v3") }),
    {
      arbitrary: fc.record({
        option: fc.constantFrom("yes", "yes", "yes", "no"),
        back: fc.constantFrom(1, 1, 1, 2),
        hang: fc.constantFrom(false, false, false, true),
      }),
      weight: 2,
    },
    fc.record({ wait: fc.constantFrom("1m", "25m", "45m") }),
    fc.record({ killed: fc.boolean() }),
  );
  let runs = 0;
  const safe = fc.asyncProperty(
    fc.constantFrom("act", "agent", "act under tick"),
    fc.array(step, { minLength: 8, maxLength: 25 }),
    async (driver, steps) => {
      const [ran, yeses] = [[], []];
      let hang = false;
      const run = () => {
        ran.push({ state: svc.world.state, approval: svc.events("intervention").at(-1).approval });
        return hang ? never() : undefined;
      };
      const actions = { rollback: { approval: { expiresIn: "40m" }, run } };
      const svc = await driven(driver, ({ intervene }) => intervene({ ...ROLLBACK, again: true }), {
        actions,
        every: "5m",
      });
      for (const { state, option, back, wait = "1s", killed, ...rest } of [
        { state: "v1", wait: "5m" },
        ...steps,
      ]) {
        if (state) svc.world.state = state;
        if (killed !== undefined) await svc.takeOver({ killed });
        const ask = option && asks(svc).at(-back);
        hang = rest.hang;
        if (ask && (await answer(svc, ask.id, option)).isOk() && option === "yes") yeses.push(ask.id);
        await svc.advance(wait);
      }

      expect(new Set(ran.map(({ approval }) => approval)).size).toBe(ran.length);
      for (const { state, approval } of ran) {
        const { evidence, body } = asks(svc).find(({ id }) => id === approval);
        expect(yeses).toContain(approval);
        // The third ask in an hour tells the operator that their yes does not depend on the check.
        if (!body.includes("whatever they do next")) expect(state).toBe(evidence[0].value);
      }
      runs += ran.length;
    },
  );
  await fc.assert(safe, { seed: 16, numRuns: 40 });
  expect(runs).toBeGreaterThan(20);
});
