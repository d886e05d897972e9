import { expect, test } from "vitest";
import { sendPing } from "../src/api/pings.ts";
import { acknowledgePing, memoryStore, mutePings, tick } from "../src/index.ts";
import { acting, never, rig, START } from "./rig.ts";

const evidence = [{ subject: "svc", value: "DOWN", source: "probe" }];
const raising = (key) => ({ key, report: "It fails.", evidence });

/** Keeps a ping open for each word of the state. `told` has each message as "minute type key". */
async function alerting({ reply, others = [], draft, ...definition } = {}, options = {}) {
  const told = [];
  const send = (message, { now }) => {
    if (svc.world.sinkDown) throw new Error("the sink is down");
    const result = reply?.(now);
    if (result) return result;
    svc.sent.push(message);
    told.push(`${Math.floor((now - START) / 60_000)} ${message.type} ${message.key}`);
  };
  const act = (pass) => {
    const red = pass.board.svc.value.split(" ").filter((key) => key !== "UP");
    pass.resolve(...pass.openPings.map(({ key }) => key).filter((key) => !red.includes(key)));
    for (const key of red) pass.ping({ key, ask: "Take over?", evidence: [pass.board.svc], ...draft?.(key) });
  };
  // The gate would otherwise hold back a return to a state that it has just seen.
  const svc = await acting(
    {
      act,
      bounds: { backoff: "0s", budget: 100 },
      sinks: [...others, { name: "chat", send }],
      ...definition,
    },
    options,
  );
  return Object.assign(svc, { told });
}

test("red while the sink is down, a restart, then green: each is sent once, in order", async () => {
  const svc = await alerting();
  svc.world.sinkDown = true;
  await svc.become("a", "5m");
  await svc.restart();
  svc.world.sinkDown = false;
  await svc.become("UP", "30m");
  expect(svc.sent.map(({ type }) => type)).toEqual(["ask", "recovery"]);
});

test("a wait of 376 ms is obeyed, and both messages arrive though the condition clears meanwhile", async () => {
  const times = [];
  const svc = await alerting({
    reply: (now) => times.push(now) === 1 && { outcome: "retry", reason: "429", afterMs: 376 },
  });
  await svc.become("a");
  svc.world.state = "UP";
  svc.watch.trigger();
  await svc.clock.advance(100);
  expect((await svc.status()).openPings).toEqual([]);
  await svc.clock.advance("1s");
  expect(times.map((at) => at - times[0])).toEqual([0, 376, 376]);
  expect(svc.told).toEqual(["1 ask a", "1 recovery a"]);
});

test("red for twelve days is one ping", async () => {
  const svc = await alerting({ every: "1h" });
  await svc.become("a", "12d");
  await svc.become("a b", "1h");
  expect(svc.sent.map(({ key }) => key)).toEqual(["a", "b"]);
  expect(await svc.line("ping:a")).toBeDefined();
});

test("after a mute, what is still red is sent, and what healed is not", async () => {
  const svc = await alerting();
  await mutePings(svc.runbook, { for: "1h" }, svc.run);
  for (const state of ["UP", "b", "UP"]) await svc.become(state, "10m");
  await svc.become("a", "1h");
  expect(svc.told).toEqual(["60 ask a"]);
});

test("a recovery passes through a mute, and red after it is a new incident", async () => {
  const svc = await alerting();
  await svc.become("a");
  await mutePings(svc.runbook, { for: "10m" }, svc.run);
  await svc.become("UP", "20m");
  await svc.become("a");
  expect(svc.told).toEqual(["1 ask a", "2 recovery a", "22 ask a"]);
  expect(svc.sent[2].id).not.toBe(svc.sent[0].id);
});

test("a target that heals after a crash gets one recovery, which names the unobserved time", async () => {
  const svc = await alerting();
  await svc.become("a");
  const store = memoryStore();
  const left = await svc.store.list("svc");
  await store.commit(
    "svc",
    await Promise.all(left.map(async (document) => ({ document, text: await svc.text(document) }))),
  );
  await svc.stop();
  svc.run.store = store;
  await svc.become("UP", "1h");
  await svc.start();
  await svc.clock.advance("5m");
  expect(svc.told).toEqual(["1 ask a", "61 recovery a"]);
  expect(svc.sent[1].body).toMatch(/Nothing was observed from \S+T18:0\S+ to \S+T19:01/);
});

test("thirty children and their parent are one ping, then one recovery and the child still failing", async () => {
  const children = Array.from({ length: 30 }, (_, n) => `c${n}`).join(" ");
  const svc = await alerting({
    pings: { groupWait: "3m" },
    draft: (key) => key !== "net" && { parent: "net" },
  });
  await svc.become(children);
  await svc.become(`${children} net`, "10m");
  await svc.become("c7", "10m");
  expect(svc.told).toEqual(["5 ask net", "12 recovery net", "15 ask c7"]);
});

test("reminders stop at the acknowledgement, which does not carry to the next incident", async () => {
  const svc = await alerting({ every: "1h", pings: { remindEvery: "4h" } });
  await svc.become("UP", "1h");
  await svc.become("a", "6h");
  await acknowledgePing(svc.runbook, "a", "ops", svc.run);
  await svc.become("a", "3h");
  await svc.become("UP", "4h");
  await svc.become("a", "2h");
  expect(svc.told).toEqual(["120 ask a", "360 reminder a", "660 recovery a", "900 ask a"]);
});

test("an answer wakes act once", async () => {
  const svc = await alerting();
  await svc.become("a");
  for (const text of ["Yes", "No"]) await svc.watch.answer(svc.sent[0].id, { text, by: "ops" });
  await svc.clock.advance("5m");
  expect(svc.acts().filter((act) => act.includes("answer"))).toHaveLength(1);
});

test("a permanent refusal shows in status and is not tried again", async () => {
  const svc = await alerting({ reply: () => ({ outcome: "refused", reason: "No such channel." }) });
  await svc.become("a", "1h");
  expect((await svc.status()).undelivered).toMatchObject([
    { sink: "chat", error: "No such channel.", retryAt: null },
  ]);
  expect(svc.events("undelivered")).toHaveLength(1);
});

test("when the bookkeeping is lost, held and undelivered pings still go, and a delivered one does not", async () => {
  const svc = await alerting({
    draft: (key) => ({ stakes: "Sales", ...(key === "held" && { parent: "sent" }) }),
  });
  await svc.become("sent held");
  svc.world.sinkDown = true;
  await svc.become("sent held unsent");
  const ids = Object.fromEntries((await svc.status()).openPings.map(({ key, id }) => [key, id]));
  await svc.stop();
  svc.run.store = memoryStore();
  await svc.run.store.commit("svc", [{ document: "ledger.md", text: await svc.text("ledger.md") }]);
  svc.world.sinkDown = false;
  await svc.start();
  await svc.become("held unsent");
  expect(svc.told).toEqual(["1 ask sent", "2 ask unsent", "3 recovery sent", "3 ask held"]);
  for (const [at, key] of [
    [1, "unsent"],
    [3, "held"],
  ])
    expect(svc.sent[at]).toMatchObject({
      id: ids[key],
      stakes: "Sales",
      evidence: [{ value: expect.stringContaining(key) }],
    });
});

test("the ledger line of a very long undelivered ping is cut, and keeps a correction and evidence", async () => {
  const long = "故障🔥".repeat(3000);
  const corrections = [{ text: long, changesDecision: true }];
  const terms = { ask: long, title: long, stakes: long, recommendation: long, otherwise: long, corrections };
  const svc = await alerting({ draft: () => terms });
  svc.world.sinkDown = true;
  await svc.become("a");
  expect((await svc.line("ping:a")).fields.unsent).toMatchObject({
    corrections: [expect.stringMatching(/^故障.{0,999}$/u)],
    evidence: [{ value: "a" }],
  });
});

test.each([
  ["hangs", never],
  ["is slow", (svc) => new Promise((done) => svc.clock.after(9000, done))],
  ["rate-limits", () => ({ outcome: "retry", reason: "429", afterMs: 60_000 })],
  ["asks for a wait of nothing", () => ({ outcome: "retry", reason: "429", afterMs: 0 })],
])("a sink that %s delays no other sink and no poll, and is not called without pause", async (_, behave) => {
  let calls = 0;
  const send = () => (++calls > 50 ? undefined : behave(svc));
  const svc = await alerting({ every: "2s", others: [{ name: "bad", send }] });
  await svc.become("a", "2s");
  await svc.become("UP", "2s");
  expect(svc.told).toEqual(["0 ask a", "0 recovery a"]);
  await svc.clock.advance("56s");
  expect(svc.world.polls).toBe(31);
  expect(calls).toBeLessThan(6);
});

test("a 429 met by one process is retried by the next, and not before its wait", async () => {
  const times = [];
  const send = (_, { now }) =>
    times.push(now - START) === 1 ? { outcome: "retry", reason: "429", afterMs: 30_000 } : undefined;
  const { runbook, run, clock } = await rig({ sinks: [{ name: "chat", send }] });
  expect((await sendPing(runbook, raising("a"), run)).value.undelivered).toEqual([
    { sink: "chat", error: "429" },
  ]);
  await clock.advance(29_999);
  await sendPing(runbook, raising("b"), run);
  expect(Date.parse((await tick(runbook, run)).value.nextAt)).toBe(START + 30_000);
  await clock.advance(1);
  await tick(runbook, run);
  expect(times).toEqual([0, 30_000, 30_000]);
});

test("two requests at once for the same key send it once", async () => {
  const { runbook, run, sent } = await rig();
  const both = await Promise.all(["a", "a"].map((key) => sendPing(runbook, raising(key), run)));
  expect(both.map(({ value }) => value.reason).sort()).toEqual(["already-open", "new"]);
  expect(sent).toHaveLength(1);
});

test("a request made just before another lets the watch go is not stranded", async () => {
  const svc = await rig();
  const waiting = [raising("b")];
  const claim = async (...given) => {
    const held = await svc.store.claim(...given);
    const release = async () => {
      for (const request of waiting.splice(0)) await sendPing(svc.runbook, request, svc.run);
      await held.release();
    };
    return { ...held, release };
  };
  await sendPing(svc.runbook, raising("a"), { ...svc.run, store: { ...svc.store, claim } });
  expect(svc.sent.map(({ key }) => key)).toEqual(["a", "b"]);
});
