import { checkRunbook, simulate } from "@watch/testing";
import { expect, test } from "vitest";
import { serviceWatch } from "./runbook.ts";
import { brokenService } from "./stand-ins.ts";

const runbook = serviceWatch(brokenService(), [{ name: "chat", send() {} }]);

test("an answer after half an hour is refused, and restarts nothing", async () => {
  const sim = await simulate(runbook, { checks: { up: false } });
  await sim.advance("30m");
  expect((await sim.answer("down", { option: "restart" }))._unsafeUnwrapErr().code).toBe("expired");
  expect(sim.interventions).toEqual([]);
});

test("a restart that does not help is reported", async () => {
  const sim = await simulate(runbook, { checks: { up: false } });
  await sim.answer("down", { option: "restart" });
  await sim.advance("6h");
  expect(sim.interventions).toHaveLength(1);
  expect(sim.pings.map(({ key }) => key)).toEqual(["down", "stuck"]);
});

test("no history repeats an ask, restarts without bound or leaves a ping open", () =>
  checkRunbook(runbook, { values: { up: [true, false] }, runs: 10 }));
