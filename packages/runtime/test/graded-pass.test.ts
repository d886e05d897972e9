import { expect, test } from "vitest";
import { readStatus, tick } from "../src/index.ts";
import { gradeBeat, readEvidence, readMeasurements, recordEvidence, thumbPing } from "../src/measuring.ts";
import { acting, rig } from "./rig.ts";

const tokens = { input: 1000, output: 50 };

test("a pass with hops and spend yields all five measurements, and its grader reads what it did", async () => {
  const svc = await acting({
    maxSpend: 5,
    async act(pass) {
      await pass.hop("think", () => "The pool is full.", { detail: (said) => said });
      pass.spend({ model: "m", usd: 0.25, tokens });
      await pass.hop("restart", () => "done", { detail: (outcome) => `restart: ${outcome}` });
    },
  });
  const options = { store: svc.store, clock: svc.run.clock };
  const read = [];
  const grader = ({ hops }) => read.push(hops.map(({ detail }) => detail)) && "grade: A — it restarted";
  await tick(gradeBeat({ evidenceOf: "svc", store: svc.store, grader }), { ...options, trigger: true });
  await thumbPing("svc", svc.passes[0].id, true, options);

  expect(read).toEqual([["The pool is full.", "restart: done"]]);
  expect((await svc.store.load("svc", "scorebook.json")).text).not.toContain("pool");
  const five = (await readMeasurements("svc", options)).value;
  expect(Object.values(five).map(({ value }) => value)).toEqual([1, 1, 1, 1, 1]);
  expect((await readStatus("svc", options)).value.spendToday).toMatchObject({ usd: "0.25", perWake: "0.25" });
});

test("imported rows keep their tokens, their detail and their lack of a price", async () => {
  const { store, run } = await rig();
  const at = run.clock.now();
  const more = { model: "new", tokens, unpriced: true, detail: "said" };
  const rows = [
    { type: "spend", agent: "a", model: "m", usd: 1, at, tokens },
    { type: "hop", ask: "a1", name: "step", startedAt: at, ms: 5, ok: true, ...more },
  ];
  await recordEvidence("svc", rows, run);
  expect((await readEvidence("svc", { store })).value).toMatchObject([{ tokens }, more]);
});
