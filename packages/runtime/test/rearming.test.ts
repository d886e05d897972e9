import { expect, test } from "vitest";
import { armWatch, startWatch } from "../src/index.ts";
import { rig } from "./rig.ts";

test("a watch that stops when it is armed again lets its handler finish first", async () => {
  let finish = () => {};
  const aborted = [];
  const act = async ({ signal }) => {
    await new Promise((resolve) => {
      finish = resolve;
    });
    aborted.push(signal.aborted);
  };
  const svc = await rig({ checks: { site: () => "UP" }, act });
  const watch = (await startWatch(svc.runbook, { ...svc.run, untilRearmed: true })).value;
  await svc.clock.advance("1s");
  await armWatch(svc.runbook, svc.run);
  await svc.clock.advance("1s");
  finish();
  await svc.clock.advance("1s");
  expect(await watch.done).toEqual({ event: "stopped", rearmed: true });
  expect(aborted).toEqual([false]);
});
