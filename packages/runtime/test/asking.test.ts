import { expect, test } from "vitest";
import { answerPing } from "../src/index.ts";
import { acting, ask, isDown } from "./rig.ts";

const yes = { option: "yes", by: "operator" };
const asking = (more) =>
  acting({
    every: "10m",
    act: (pass) => (pass.board.svc.value === "UP" ? pass.resolve("down") : ask(pass, more)),
  });
const types = (svc) => svc.sent.map(({ type }) => type);

test("an ask is sent once while its condition lasts, answered or not, through restarts and prunes", async () => {
  const svc = await asking();
  await svc.become("DOWN", "2d");
  await svc.restart();
  await svc.watch.answer(svc.sent[0].id, yes);
  await svc.become("STILL DOWN", "1h");
  expect(types(svc)).toEqual(["ask"]);
  expect(await svc.line("ping:down")).toBeDefined();
});

test("an answer from another process wakes act once", async () => {
  const svc = await asking();
  await svc.become("DOWN", "10m");
  await answerPing(svc.runbook, svc.sent[0].id, yes, svc.run);
  expect((await svc.watch.answer(svc.sent[0].id, yes)).error.code).toBe("already-answered");
  await svc.clock.advance("2h");
  expect(svc.acts()).toEqual(["0 start", "10 change", "10 answer"]);
  expect(svc.passes[2].answers).toMatchObject([{ key: "down", ...yes }]);
});

test("an answer that comes while act runs is not lost to its commit", async () => {
  const svc = await acting({
    act: (pass) => (isDown(pass) ? ask(pass) : pass.changes.svc && svc.watch.answer(svc.sent[0].id, yes)),
  });
  await svc.become("DOWN");
  await svc.become("SLOW");
  expect(svc.acts().slice(2)).toEqual(["2 change", "2 answer"]);
});

test("a resolved ask gets one recovery, and its late answer does not approve the next", async () => {
  const svc = await asking();
  for (const state of ["DOWN", "UP", "DOWN"]) await svc.become(state, "12h");
  expect(types(svc)).toEqual(["ask", "recovery", "ask"]);
  expect((await svc.watch.answer(svc.sent[0].id, yes)).error.code).toBe("not-open");
  expect((await svc.status()).openPings).toMatchObject([{ id: svc.sent[2].id, answered: false }]);
});

test("an expired ask takes no answer", async () => {
  const svc = await asking({ expiresIn: "1h" });
  await svc.become("DOWN", "70m");
  expect((await svc.watch.answer(svc.sent[0].id, yes)).error.code).toBe("expired");
});

test("a ping's line is retired when it is resolved, and written back if it goes missing before", async () => {
  const svc = await asking();
  await svc.become("DOWN", "10m");
  await svc.edit("ledger.md", (text) => text.replace(/- `ping:down`.*\n( {2}.*\n)*/, ""));
  await svc.clock.advance("1h");
  expect([types(svc), (await svc.line("ping:down")).class]).toEqual([["ask"], "ping"]);
  await svc.become("UP", "10m");
  expect(await svc.line("ping:down")).toBeUndefined();
  expect(await svc.text("retired.md")).toContain("`ping:down`");
});

test("a silent resolve sends nothing", async () => {
  const svc = await acting({
    act: (pass) => (isDown(pass) ? ask(pass) : pass.resolveWith({ silent: true }, "down")),
  });
  for (const state of ["DOWN", "FIXED"]) await svc.become(state);
  expect([types(svc), await svc.line("ping:down")]).toEqual([["ask"], undefined]);
});

test("a structured key ignores property order, and a notice opens no condition", async () => {
  const svc = await acting({
    act(pass) {
      ask(pass, { key: isDown(pass) ? { a: 1, b: 2 } : { b: 2, a: 1 } });
      pass.notify({ key: "digest", report: "All quiet.", evidence: [pass.board.svc] });
    },
  });
  await svc.become("DOWN");
  expect([svc.sent.length, (await svc.status()).openPings.length]).toEqual([3, 1]);
});

test("red while the sink is down, a restart, then green: each arrives once, in order", async () => {
  const svc = await asking();
  svc.world.sinkDown = true;
  await svc.become("DOWN", "20m");
  await svc.restart();
  svc.world.sinkDown = false;
  await svc.become("UP", "2h");
  expect(types(svc)).toEqual(["ask", "recovery"]);
});
