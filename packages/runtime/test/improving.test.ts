import { virtualClock } from "@watch/testing";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { memoryStore, readStatus, startWatch } from "../src/index.ts";
import {
  declineProposal,
  gradeBeat,
  listProposals,
  markImprovement,
  operatingState,
  promoteProposal,
  proposeWatch,
  readMeasurements,
  recordEvidence,
  rest,
  reviewProposal,
  thumbPing,
} from "../src/measuring.ts";
import { never, START } from "./rig.ts";

/** A world named "shop" with `replies` replies from the agent "echo", and one watch on it. */
async function shop(make, replies = 1) {
  const [store, clock, journal, sent] = [memoryStore(), virtualClock(START), [], []];
  const run = { store, clock, onEvent: (line) => journal.push(line) };
  const reply = (_, n) => ({
    type: "ask",
    id: `a${n}`,
    agent: "echo",
    edge: "chat",
    marker: "m",
    askedAt: START,
    repliedAt: START,
  });
  await recordEvidence("shop", Array.from({ length: replies }, reply), run);
  const runbook = make(store, [{ name: "chat", send: (message) => void sent.push(message) }]);
  let watch;
  const restart = async () => {
    await watch?.stop();
    watch = (await startWatch(runbook, run))._unsafeUnwrap();
    await clock.advance(0);
  };
  await restart();
  onTestFinished(() => watch.stop());
  return {
    ...{ run, runbook, store, clock, journal, sent, restart },
    five: async () => (await readMeasurements("shop", run)).value,
    proposals: async () => (await listProposals("shop", run)).value,
    keys: () => sent.map(({ type, key }) => (type === "recovery" ? `${key} over` : key)),
    warnings: () => journal.filter(({ event }) => event === "warning"),
  };
}

describe("the grade beat", () => {
  const beat = (options, replies) =>
    shop((store) => gradeBeat({ evidenceOf: "shop", store, ...options }), replies);

  test("starts after 20 s, grades five a minute past the gate's budget, and then sleeps", async () => {
    const grader = vi.fn(() => "grade: A — fine");
    const it = await beat({ grader }, 100);
    await thumbPing("shop", "a0", false, it.run);
    const counts = [];
    for (const wait of ["19s", "1s", "59s", "1s", "18m"]) {
      await it.clock.advance(wait);
      counts.push(grader.mock.calls.length);
    }
    expect(counts).toEqual([0, 5, 5, 10, 100]);
    expect(grader.mock.calls[0][0]).toMatchObject({ ask: { id: "a0" }, thumbs: { up: 0, down: 1 } });
    await it.clock.advance("3h");
    expect(it.journal.filter(({ wake }) => wake)).toHaveLength(20);
    const { trust, recall } = await it.five();
    for (const { words } of [trust, recall]) expect(words).toContain("100 of 100");
  });

  test("a grader that throws, hangs or rambles is noted, and not paid for again", async () => {
    const answers = {
      a0: () => "grade: B — good",
      a1: () => Promise.reject(new Error("down")),
      a2: never,
      a3: () => "Lovely!",
    };
    const grader = vi.fn(({ ask }) => answers[ask.id]());
    const it = await beat({ grader }, 4);
    await it.clock.advance("21s");
    expect((await it.five()).trust.words).toContain("1 of 1");
    await it.clock.advance("5m");
    await it.restart();
    await it.clock.advance("2h");
    expect(grader).toHaveBeenCalledTimes(4);
    expect(it.warnings().map(({ what }) => what)).toEqual(["a1", "a2", "a3"]);
  });

  test("has an off switch, and one runner at a time", async () => {
    let on = false;
    const grader = vi.fn(() => "grade: A — fine");
    const it = await beat({ grader, enabled: () => on });
    await it.clock.advance("5m");
    expect(grader).not.toHaveBeenCalled();
    expect((await startWatch(it.runbook, it.run)).error.code).toBe("owned");
    on = true;
    await it.clock.advance("1m");
    expect(grader).toHaveBeenCalledOnce();
  });
});

describe("the operating state", () => {
  const base = { name: "shop", ground: { ceiling: 10, reserve: 2 }, ownerOf: (agent) => `${agent}-owner` };
  const OWNER = { by: "echo-owner" };
  async function world(options = {}, replies = 1) {
    const [critic, onPromoted] = [vi.fn(() => ({ agent: "echo", text: "Greet first." })), vi.fn()];
    const it = await shop(
      (store, sinks) => operatingState({ ...base, store, sinks, critic, onPromoted, ...options }),
      replies,
    );
    return {
      ...it,
      critic,
      onPromoted,
      mark: async () => {
        await markImprovement("shop", { ask: "a0", note: "So rude.", by: "customer" }, it.run);
        await it.clock.advance("5s");
      },
    };
  }

  test("with no evidence nothing is measured or red, and its own passes are no evidence", async () => {
    const it = await world({}, 0);
    await it.clock.advance("2h");
    expect(Object.values(await it.five()).map(({ known }) => known)).toEqual(Array(5).fill(false));
    expect((await readStatus("shop", it.run)).value.thresholds).toHaveLength(7);
    expect(it.sent).toEqual([]);
  });

  test("a red is pinged once and asks the critic once, across a restart, and a second red asks again", async () => {
    const it = await world();
    const verdict = async (grade) => {
      await recordEvidence("shop", [{ type: "verdict", ask: "a0", grade, at: it.clock.now() }], it.run);
      await it.clock.advance("2m");
    };
    await verdict("F");
    await it.restart();
    await it.clock.advance("2m");
    expect(it.keys()).toEqual(["red:trust", "proposal:p1"]);
    expect(it.sent[0].body).toContain("operating-state");
    expect(await it.proposals()).toMatchObject([
      { state: "draft", owner: "echo-owner", marker: "red-trust-1" },
    ]);
    await verdict("A");
    await verdict("F");
    expect(it.keys().slice(2)).toEqual(["red:trust over", "red:trust", "proposal:p2"]);
    expect(it.critic).toHaveBeenCalledTimes(2);
  });

  test("a red of the host's goes to the intention that names it, and else to resiliency", async () => {
    const runner = vi.fn();
    const it = await world({
      metrics: { ground_connections: () => 8, key_checks_failed: () => 1 },
      intentions: [{ name: "keys", metrics: ["key_checks_failed"], runner }],
    });
    await it.clock.advance("5m");
    expect(it.sent.map(({ body }) => body)).toEqual([
      "ground_connections is red. It belongs to resiliency.",
      "key_checks_failed is red. It belongs to keys.",
    ]);
    expect([runner.mock.calls.length, it.critic.mock.calls.length]).toEqual([1, 0]);
  });

  test("only the promoted text reaches the agent, after the reviewers and the owner, and until it is taken", async () => {
    const it = await world({ reviewers: { lint: () => ({ passed: true }), security: "person" } });
    await it.mark();
    expect(it.critic.mock.calls[0][0].improvement).toMatchObject({ note: "So rude.", agent: "echo" });
    expect((await promoteProposal("shop", "p1", OWNER, it.run)).error.code).toBe("not-passed");
    await reviewProposal("shop", "p1", { by: "security", passed: true }, it.run);
    expect((await promoteProposal("shop", "p1", { by: "echo" }, it.run)).error.code).toBe("not-the-owner");
    it.onPromoted.mockRejectedValueOnce(new Error("busy"));
    await promoteProposal("shop", "p1", OWNER, it.run);
    await it.clock.advance("1s");
    expect(it.onPromoted).toHaveBeenCalledOnce();
    await it.restart();
    await it.clock.advance("10m");
    expect(it.onPromoted.mock.calls.map(([given]) => given)).toEqual(
      Array(2).fill({ id: "p1", agent: "echo", text: "Greet first." }),
    );
    expect(it.keys()).toEqual(["proposal:p1", "not-applied:p1", "not-applied:p1 over"]);
  });

  test("a reviewer that throws passes nothing, and a declined draft is kept and reaches nobody", async () => {
    const it = await world({ reviewers: { lint: () => Promise.reject(new Error("down")) } });
    await it.mark();
    await declineProposal("shop", "p1", OWNER, it.run);
    await it.clock.advance("5m");
    expect(await it.proposals()).toMatchObject([
      { state: "declined", reviews: [{ passed: false, note: "down" }] },
    ]);
    expect(it.onPromoted).not.toHaveBeenCalled();
  });

  test("a critic that hangs does not delay the red, and is not asked again", async () => {
    const critic = vi.fn(never);
    const it = await world({ critic });
    await thumbPing("shop", "a0", false, it.run);
    await it.clock.advance("61s");
    expect(it.keys()).toEqual(["red:experience"]);
    await it.clock.advance("1h");
    expect(it.keys()).toEqual(["red:experience", "no-proposal:red-experience-1"]);
    expect(critic).toHaveBeenCalledOnce();
  });

  test("a proposed watch waits for a person, and is then watched until it is rested", async () => {
    const it = await world({ metrics: { queue: () => 9 } });
    expect((await proposeWatch("shop", { agent: "echo", when: "typo > 5" }, it.run)).error.code).toBe(
      "bad-threshold",
    );
    await proposeWatch("shop", { agent: "echo", when: "queue>5" }, it.run);
    await it.clock.advance("5m");
    expect(it.keys()).toEqual(["proposal:p1"]);
    await promoteProposal("shop", "p1", OWNER, it.run);
    await it.clock.advance("1s");
    expect(it.sent[1]).toMatchObject({ key: "red:p1", title: "queue > 5", evidence: [{ value: "9" }] });
    await rest("shop", "p1", OWNER, it.run);
    await it.clock.advance("1s");
    expect((await readStatus("shop", it.run)).value.openPings).toEqual([]);
  });

  test("a rested threshold pings nothing, and a built-in intention rests on the word of two", async () => {
    const it = await world();
    await rest("shop", "experience", OWNER, it.run);
    await rest("shop", "operating-state", OWNER, it.run);
    expect((await rest("shop", "operating-state", OWNER, it.run)).error.code).toBe("same-party");
    await rest("shop", "operating-state", { by: "admin" }, it.run);
    await recordEvidence(
      "shop",
      [
        { type: "thumb", ask: "a0", up: false },
        { type: "verdict", ask: "a0", grade: "F" },
      ],
      it.run,
    );
    await it.clock.advance("5m");
    expect((await readStatus("shop", it.run)).value.checks.map(({ state }) => state)).toContain("rested");
    expect(it.sent.map(({ body }) => body)).toEqual(["trust is red. It belongs to resiliency."]);
    expect(it.critic).not.toHaveBeenCalled();
  });

  test.each([
    ["{ torn", "damaged"],
    ['{"format":1}', "damaged"],
    ['{"format":2}', "newer-format"],
  ])("the document %s is refused as %s, and left as it is", async (text, code) => {
    const it = await world();
    const { version } = await it.store.load("shop", "proposals.json");
    await it.store.commit("shop", [{ document: "proposals.json", text, version }]);
    expect((await rest("shop", "trust", OWNER, it.run)).error.code).toBe(code);
    await it.clock.advance("1h");
    expect((await it.store.load("shop", "proposals.json")).text).toBe(text);
    expect(it.keys()).toEqual(["watch:handler-failing"]);
  });

  test.each([
    [{ thresholds: { slow: "p95 > 1" } }, /no metric "p95"/],
    [{ intentions: [{ name: "trust" }] }, /is taken/],
    [{ critic: undefined }, /critic/],
  ])("the definition %j throws", (wrong, message) => {
    expect(() =>
      operatingState({ ...base, store: memoryStore(), critic: () => undefined, ...wrong }),
    ).toThrow(message);
  });
});
