import { each, fromFunction } from "@watch/probe";
import { expect, test } from "vitest";
import { beginPass, endPass } from "../src/index.ts";
import { threshold } from "../src/measuring.ts";
import { started } from "./rig.ts";

async function notifying(probe = {}, definition = {}, options = {}) {
  const world = { state: "UP 1" };
  const checks = { site: fromFunction(() => world.state, probe) };
  const svc = await started({ checks, every: "2m", notify: true, ...definition }, options);
  await svc.clock.advance("1m");
  const become = async (state, time = "10m") => {
    world.state = state;
    await svc.clock.advance(time);
  };
  return { svc, become };
}

test("each change is sent as one notice, and the first reading is none", async () => {
  const { svc, become } = await notifying();
  await become("UP 2", "2h");
  expect(svc.sent).toMatchObject([
    { type: "notice", body: "site changed.", evidence: [{ value: expect.stringMatching(/UP 1.*UP 2/) }] },
  ]);
});

test("no change is sent unless the runbook asks", async () => {
  const { svc, become } = await notifying({}, { notify: undefined });
  await become("UP 2");
  expect(svc.sent).toEqual([]);
});

test("a change whose handler is retried is sent once", async () => {
  let failures = 0;
  const act = ({ changes }) => {
    if (changes.site && failures++ < 2) throw new Error("not yet");
  };
  const { svc, become } = await notifying({}, { act });
  await become("UP 2");
  expect([failures, svc.sent.length]).toEqual([3, 1]);
});

test("a change whose pass is never ended is sent once, by the pass that is", async () => {
  const { svc, become } = await notifying({}, {}, { ack: true });
  await become("UP 2", "2m");
  await beginPass(svc.runbook, svc.run);
  await svc.clock.advance("12m");
  expect(svc.sent).toEqual([]);
  await beginPass(svc.runbook, svc.run);
  await endPass(svc.runbook, {}, svc.run);
  await svc.clock.advance("2m");
  expect(svc.sent).toMatchObject([{ type: "notice" }]);
});

test("a break and a recovery are told by the health ping alone, and a change between them by a notice", async () => {
  const { svc, become } = await notifying({ healthy: (value) => value.startsWith("UP") });
  for (const state of ["DOWN 503", "DOWN 502", "UP 2"]) await become(state, "40m");
  expect(svc.sent.map(({ type }) => type)).toEqual(["report", "notice", "recovery"]);
});

test("a threshold that turns red is told by its ping alone", async () => {
  let errors = 0;
  const svc = await started({
    checks: { errors: threshold("errors > 0", { metric: () => errors }) },
    notify: true,
  });
  await svc.clock.advance("1m");
  errors = 1;
  await svc.clock.advance("1h");
  expect(svc.sent.map(({ key }) => key)).toEqual(["red:errors"]);
});

test("many items of a set share one notice, which counts those that it leaves out", async () => {
  let ci = "green";
  const list = () => Array.from({ length: 25 }, (_, number) => ({ number, ci }));
  const svc = await started({
    checks: { prs: each(list, { key: (pr) => pr.number, select: (pr) => pr.ci }) },
    notify: true,
  });
  await svc.clock.advance("1m");
  ci = "red";
  await svc.clock.advance("3m");
  expect(svc.sent.map(({ evidence }) => [evidence.length, evidence.at(-1).value])).toEqual([[21, "5"]]);
});
