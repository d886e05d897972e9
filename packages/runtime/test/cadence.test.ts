import { expect, test } from "vitest";
import { defineWatch, startWatch, triggerWatch } from "../src/index.ts";
import { rig, START, started } from "./rig.ts";

const reasonsOf = (svc) =>
  svc.wakes().flatMap(({ reasons, at }) => reasons.map((reason) => ({ ...reason, at })));

test("after a sleep one poll runs, and the gap is journaled", async () => {
  const svc = await started({ every: "0 * * * *", heartbeat: "7d" });
  await svc.clock.advance("5h10m");
  const before = svc.world.polls;
  await svc.clock.jumpTo(Date.parse("2026-08-10T07:20:00Z"));
  expect(svc.world.polls).toBe(before + 1);
  expect(svc.events("gap")).toMatchObject([{ from: "2026-08-09T23:00:00Z", missed: 8 }]);
  await svc.clock.advance("39m");
  expect(svc.world.polls).toBe(before + 1);
  await svc.clock.advance("1m");
  expect(svc.world.polls).toBe(before + 2);
});

test("a check slower than its interval is never polled twice at once, by a trigger or a pass either", async () => {
  const polls = { running: 0, most: 0, finished: 0 };
  const slow = async () => {
    polls.most = Math.max(polls.most, ++polls.running);
    await new Promise((resolve) => svc.clock.after(25_000, resolve));
    polls.running--;
    return ++polls.finished;
  };
  const svc = await rig({ every: "10s", checks: { slow }, act: (pass) => pass.followUp("7s") });
  await svc.start();
  for (let n = 0; n < 20; n++) {
    svc.watch.trigger();
    await svc.clock.advance("15s");
  }
  expect(polls.most).toBe(1);
  expect(polls.finished).toBeGreaterThan(8);
});

test("a schedule that was slept through fires once, and says how many it missed", async () => {
  const svc = await started({ schedules: { hourly: "0 * * * *" }, act() {} });
  await svc.clock.advance("5h10m");
  await svc.clock.jumpTo(Date.parse("2026-08-10T07:20:00Z"));
  await svc.clock.advance("40m");
  expect(reasonsOf(svc).slice(-3)).toMatchObject([
    { event: "schedule", schedule: "hourly", missed: 0, at: "2026-08-09T23:00:00Z" },
    { missed: 8, at: "2026-08-10T07:20:00Z" },
    { missed: 0, at: "2026-08-10T08:00:00Z" },
  ]);
});

test("a schedule keeps its zone's wall-clock time through a restart", async () => {
  const svc = await started({
    every: "1h",
    schedules: { digest: { cron: "0 9 * * *", zone: "Asia/Tokyo" } },
    act() {},
  });
  await svc.restart();
  await svc.clock.advance("1d");
  expect(reasonsOf(svc).slice(1)).toMatchObject([{ schedule: "digest", at: "2026-08-10T00:00:00Z" }]);
});

test("a follow-up 59 days out fires once, on the day", async () => {
  const svc = await started({
    every: "1d",
    heartbeat: "1d",
    act: (pass) => pass.reasons[0].event === "start" && pass.followUp("59d"),
  });
  await svc.clock.advance("70d");
  expect(reasonsOf(svc).slice(1)).toMatchObject([{ event: "follow-up", at: "2026-10-07T18:00:00Z" }]);
});

test("a watch on a trigger polls only for its own, and is not dead meanwhile", async () => {
  const svc = await started({ every: { trigger: "push" } });
  await svc.become("DOWN", "30m");
  svc.watch.trigger("release");
  await svc.clock.advance(0);
  expect([svc.wakes().length, (await svc.status()).health]).toEqual([0, "alive"]);
  svc.watch.trigger("push");
  await svc.clock.advance(0);
  svc.world.state = "WORSE";
  await triggerWatch("svc", svc.run);
  await svc.clock.advance(0);
  expect(svc.wakes().map(({ changes }) => changes[0].to)).toEqual(["DOWN", "WORSE"]);
});

test("a watch on a cron is not dead between its times", async () => {
  const svc = await started({ every: "*/5 9 * * *" });
  await svc.clock.advance("50m");
  expect((await svc.status()).health).toBe("alive");
});

test("many watches spread their polls over the interval", async () => {
  const { run, clock } = await rig();
  const seconds = [];
  const watches = [];
  for (let n = 0; n < 60; n++) {
    const checks = { a: ({ now }) => now - START > 120_000 && seconds.push(Math.floor(now / 1000) % 60) > 0 };
    watches.push(
      (await startWatch(defineWatch({ name: `w${n}`, every: "1m", checks }), run))._unsafeUnwrap(),
    );
  }
  await clock.advance("3m");
  await Promise.all(watches.map((watch) => watch.stop()));
  expect(new Set(seconds).size).toBeGreaterThan(45);
});

test("watches whose beats fall close together poll in one batch", async () => {
  const { run, clock } = await rig();
  const times = [];
  const checks = { a: ({ now }) => now - START > 4000 && times.push(now) > 0 };
  const watches = [];
  for (let n = 0; n < 100; n++)
    watches.push(
      (await startWatch(defineWatch({ name: `w${n}`, every: "1s", checks }), run))._unsafeUnwrap(),
    );
  await clock.advance("5s");
  await Promise.all(watches.map((watch) => watch.stop()));
  expect([times.length, new Set(times).size]).toEqual([100, 10]);
});
