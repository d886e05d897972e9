import { expect, test, vi } from "vitest";
import { memoryStore, startWatch } from "../src/index.ts";
import { readMeasurements, recordEvidence, threshold, thumbPing } from "../src/measuring.ts";
import { acting, ask, isDown, rig, START, started } from "./rig.ts";

const five = async (svc) => (await readMeasurements("svc", svc.run))._unsafeUnwrap();
const minute = ({ at }) => (Date.parse(at) - START) / 60_000;
async function logOf(svc, log = "evidence") {
  const rows = [];
  for await (const line of svc.store.read("svc", log)) rows.push(JSON.parse(line));
  return rows;
}

test("each pass that acts is an ask on the event edge, marked with its wake's id", async () => {
  const svc = await acting();
  await svc.become("DOWN", "3h");
  expect(svc.passes).toHaveLength(2);
  expect(await logOf(svc)).toMatchObject(
    svc.passes.map(({ id }) => ({ type: "ask", id, marker: id, edge: "event", agent: "svc" })),
  );
});

test("spend and hops count even when act fails", async () => {
  const svc = await acting({
    async act(pass) {
      pass.spend({ usd: 0.1, model: "small" });
      await pass.hop("think", () => (pass.attempt === 1 ? Promise.reject(new Error("no")) : "yes"));
    },
  });
  await svc.clock.advance("10m");
  expect((await logOf(svc)).filter(({ type }) => type === "hop").map(({ ok }) => ok)).toEqual([false, true]);
  expect(await five(svc)).toMatchObject({
    cost: { value: 1, words: expect.stringContaining("$0.2") },
    recall: { value: 1 },
  });
});

test.each([{}, { groupWait: "30s" }])(
  "a thumb on a ping lands on the wake that sent it, with the policy %j",
  async (pings) => {
    const svc = await acting({
      pings,
      act: (pass) =>
        isDown(pass) && [
          pass.notify({ key: "fyi", report: "Looking.", evidence: [pass.board.svc] }),
          ask(pass),
        ],
    });
    await svc.become("DOWN", "5m");
    const [{ id }] = (await svc.status()).openPings;
    expect((await thumbPing("svc", id, false, svc.run)).value).toEqual({ ask: svc.passes[1].id });
    expect((await thumbPing("svc", svc.passes[0].id, true, svc.run)).value).toEqual({
      ask: svc.passes[0].id,
    });
    expect((await thumbPing("svc", "nothing", true, svc.run)).error.code).toBe("unknown-ask");
    expect((await five(svc)).experience.value).toBe(0.5);
  },
);

test("maxSpend holds wakes, pings once, is not overdue meanwhile, and resumes the next day", async () => {
  const svc = await acting({
    maxSpend: 1,
    act: (pass) => pass.board.svc.value === "UP" && pass.spend({ usd: 1, model: "large" }),
  });
  await svc.become("DOWN", "3h");
  await svc.restart();
  await svc.clock.advance("2h");
  expect(svc.passes).toHaveLength(1);
  expect(await svc.status()).toMatchObject({
    health: "alive",
    nextWake: expect.stringContaining("2026-08-10T00:00"),
  });
  await svc.clock.advance("61m");
  expect(svc.acts()).toEqual(["0 start", "360 change"]);
  expect(svc.sent.map(({ type }) => type)).toEqual(["report", "recovery"]);
});

test.each(["first", "second"])("hold and keep survive two restarts, the %s a crash", async (crash) => {
  const world = { errors: 0 };
  const check = threshold(
    { when: "errors > 0", holdFor: "5m", keepFor: "10m" },
    { metric: () => world.errors },
  );
  const svc = await rig({ checks: { errors: check } });
  // A crash saves nothing: the dying process's commits are refused.
  const begin = async () => {
    const life = { dead: false };
    const commit = (...given) =>
      life.dead ? Promise.resolve({ outcome: "fenced" }) : svc.store.commit(...given);
    svc.watch = (
      await startWatch(svc.runbook, { ...svc.run, store: { ...svc.store, commit } })
    )._unsafeUnwrap();
    await svc.clock.advance(0);
    return life;
  };
  let life = await begin();
  const red = [];
  for (let at = -59; at <= 40; at++) {
    world.errors = at >= 0 && at < 20 ? 1 : 0;
    await svc.clock.advance("1m");
    if (at === 7 || at === 22) {
      life.dead = (at === 7) === (crash === "first");
      await svc.stop();
      life = await begin();
    }
    if (
      /errors is red\b/.test(JSON.stringify((await svc.lines()).filter(({ key }) => key.includes("board"))))
    )
      red.push(at);
  }
  expect(svc.sent.map((ping) => [ping.type, minute(ping) - 60])).toEqual([
    ["report", 5],
    ["recovery", 30],
  ]);
  expect([red[0], red.at(-1), red.length]).toEqual([5, 29, 25]);
});

test("a threshold that flaps is damped by the gate, and its recovery is told once it settles", async () => {
  const world = { errors: 0 };
  const svc = await started({ checks: { errors: threshold("errors > 0", { metric: () => world.errors }) } });
  for (const errors of [1, 0]) {
    world.errors = errors;
    await svc.clock.advance("1m");
  }
  expect(svc.sent.map(({ type }) => type)).toEqual(["report"]);
  await svc.clock.advance("30m");
  expect(svc.sent.map(({ type }) => type)).toEqual(["report", "recovery"]);
});

test("a long unknown is noticed once, and turns nothing red", async () => {
  const svc = await started({ checks: { trust: threshold({ when: "trust < 1", unknownAfter: "1h" }) } });
  await svc.clock.advance("2h");
  await svc.restart();
  await svc.clock.advance("3h");
  expect(svc.sent.map((ping) => [ping.key, minute(ping)])).toEqual([["unknown:trust", 60]]);
});

test("the card updates without reading the evidence log", async () => {
  const store = memoryStore();
  const read = vi.spyOn(store, "read");
  const svc = await acting({ checks: { liked: threshold("experience < 1") } }, { store });
  await recordEvidence("svc", [{ type: "thumb", ask: svc.passes[0].id, up: false }], svc.run);
  await svc.clock.advance("1m");
  expect((await five(svc)).experience.value).toBe(0);
  expect(svc.sent.map(({ key }) => key)).toEqual(["red:liked"]);
  expect(read).not.toHaveBeenCalled();
});

test("a damaged scorebook is kept, reported and rebuilt", async () => {
  const svc = await acting();
  await svc.edit("scorebook.json", () => "{ torn");
  await svc.become("DOWN");
  expect((await five(svc)).recall.words).toContain("2 of 2");
  const kept = (await svc.store.list("svc")).find((name) => name.startsWith("damaged/"));
  expect(await svc.text(kept)).toBe("{ torn");
  expect(await logOf(svc, "journal")).toContainEqual(
    expect.objectContaining({ event: "damaged", document: "scorebook.json" }),
  );
});
