import { orThrow } from "@watch/core";
import { expect, onTestFinished, test } from "vitest";
import { startWatch, tick } from "../src/index.ts";
import { handOut, startFollowing } from "../src/internal.ts";
import { rig } from "./rig.ts";

async function following(definition, options = { ack: true }) {
  const svc = await rig(definition, options);
  const follower = orThrow(await startFollowing(svc.runbook, svc.run));
  onTestFinished(() => void follower.stop());
  await svc.clock.advance(0);
  return Object.assign(svc, { follower, take: () => handOut("svc", svc.run) });
}

test("of those who ask together, one is handed the wake, as it was journaled", async () => {
  const svc = await following();
  expect(await svc.take()).toBeUndefined();
  await svc.become("DOWN");
  const taken = await Promise.all([svc.take(), svc.take(), svc.take()]);
  expect(taken.filter(Boolean)).toEqual(svc.wakes());
});

test("a wake whose pass is not ended is handed out again", async () => {
  const svc = await following({ timeout: "5m" });
  await svc.become("DOWN");
  const { id } = await svc.take();
  await svc.clock.advance("4m");
  expect(await svc.take()).toBeUndefined();
  await svc.clock.advance("3m");
  expect(await svc.take()).toMatchObject({ id, attempt: 2 });
});

test("a wake that the owner's own handler was given is handed to nobody else", async () => {
  const svc = await following({}, { ack: true, onWake: () => undefined });
  await svc.become("DOWN");
  expect([svc.wakes().length, await svc.take()]).toEqual([1, undefined]);
});

test("a follower yields only once its act has finished, and never to another follower", async () => {
  const finishers = [];
  const act = ({ board }) => board.svc.value === "DOWN" && new Promise((resolve) => finishers.push(resolve));
  const svc = await following({ act }, {});
  await svc.become("DOWN");
  expect((await startFollowing(svc.runbook, svc.run))._unsafeUnwrapErr().code).toBe("owned");

  const explicit = startWatch(svc.runbook, svc.run);
  await svc.clock.advance("5s");
  finishers[0]();
  await svc.clock.advance("1s");
  expect(await svc.follower.done).toMatchObject({ event: "stopped" });
  expect(svc.wakes().map(({ event }) => event)).toEqual(["start", "change"]);
  expect((await tick(svc.runbook, svc.run))._unsafeUnwrapErr().code).toBe("owned");
  await orThrow(await explicit).stop();
});
