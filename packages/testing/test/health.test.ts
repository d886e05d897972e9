import { fromFunction } from "@watch/probe";
import { http } from "@watch/probe/node";
import { defineWatch } from "@watch/runtime";
import { expect, test } from "vitest";
import { checkRunbook, failure, reading, simulate, timeline } from "../src/index.ts";

const site = (options) =>
  http("http://127.0.0.1:1/", { healthy: (_, { status }) => status === 200, ...options });
const DOWN = reading("oops", { status: 503 });

test("a simulation judges scripted values by the check's own healthy", async () => {
  const script = timeline({ "0m": "ok", "1h": DOWN, "2h": "ok", "3h": failure("refused") });
  const sim = await simulate(defineWatch({ name: "site", checks: { site: site() } }), {
    checks: { site: script },
  });
  await sim.advance("4h");
  expect(sim.pings.map(({ type, evidence }) => [type, evidence[0]?.value])).toEqual([
    ["report", "status 503: oops"],
    ["recovery", undefined],
    ["report", "cannot be measured: refused"],
  ]);
});

test("checkRunbook starts from a value that is healthy, and finds an outage that nobody hears of", async () => {
  const options = { values: { site: [DOWN, "ok"] }, runs: 2 };
  const runbook = (ping) =>
    defineWatch({ name: "site", every: "10m", checks: { site: site({ ping }) }, act() {} });
  await expect(checkRunbook(runbook(undefined), options)).rejects.toThrow(
    /unhealthy-reported.*start with site = "ok"/s,
  );
  await checkRunbook(runbook(true), options);
});

test("checkRunbook refuses values of which none is healthy", async () => {
  const runbook = defineWatch({
    name: "queue",
    checks: { queue: fromFunction(() => 0, { healthy: (length) => length < 9 }) },
  });
  await expect(checkRunbook(runbook, { values: { queue: [10] } })).rejects.toThrow(/None of the values/);
});
