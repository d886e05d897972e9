import { fromFunction } from "@watch/probe";
import { simulate } from "@watch/testing";
import { expect, test } from "vitest";
import { ownPing } from "../src/decide/pings.ts";
import { defineSkill, defineWatch, sendNotice, sendPing } from "../src/index.ts";
import { acting, started } from "./rig.ts";

const noEmail = (message) => (/\w@\w/.test(JSON.stringify(message)) ? "it holds an address." : undefined);
const careful = defineSkill({ name: "careful", pings: { strict: true, guards: { noEmail } } });
const draft = (report) => ({ key: "k", report, evidence: [{ subject: "s", value: "v", source: "me" }] });

test("a skill's guard and strict refuse pings and notices, in a pass and outside one", async () => {
  const drafts = ["Ask a@b.c", "It has 7 faults."].map(draft);
  const results = [];
  const act = (pass) => results.push(...drafts.flatMap((one) => [pass.ping(one), pass.notify(one)]));
  const svc = await acting({ extends: [careful], act });
  for (const one of drafts)
    for (const send of [sendPing, sendNotice]) results.push(await send(svc.runbook, one, svc.run));
  const codes = ["guard", "guard", "unsourced-figure", "unsourced-figure"];
  expect(results.map((result) => result._unsafeUnwrapErr().code)).toEqual([...codes, ...codes]);
  expect([svc.sent, svc.events("refused").map(({ code }) => code)]).toEqual([[], codes]);
});

test("a health ping goes without what the guard refuses, and the journal says so", async () => {
  const checks = { svc: fromFunction(() => "a@b.c is locked out", { healthy: () => false }) };
  const svc = await started({ extends: [careful], checks });
  await svc.clock.advance("1m");
  expect([svc.sent.map(({ type }) => type), noEmail(svc.sent)]).toEqual([["report"], undefined]);
  expect(svc.events("warning").at(-1).reason).toContain("The guard noEmail");
});

test("a guard that always throws stops neither an ask for approval nor a job's ping", async () => {
  const svc = await acting({
    pings: { strict: true, guards: { broken: () => JSON.parse("{") } },
    actions: { wipe: { approval: true, run: () => undefined } },
    async act(pass) {
      await pass.intervene({ action: "wipe" });
      pass.ping(ownPing(draft("It failed 3 times.")));
    },
  });
  const body = expect.stringContaining("The guard broken withheld");
  expect(svc.sent).toMatchObject([
    { type: "ask", options: ["yes", "no"], body },
    { type: "report", body },
  ]);
});

test("wording reaches the sink, and is not stored", async () => {
  const pings = { wording: ({ key }) => `Achtung: ${key}` };
  const svc = await acting({ pings, act: (pass) => pass.ping(draft("Look.")) });
  expect(svc.sent).toMatchObject([{ wording: "Achtung: k" }]);
  expect(await svc.text("bookkeeping.json")).not.toContain("Achtung");
});

test("drift adds up across other wakes and a crash, while the board shows the latest value", async () => {
  const seen = [];
  const price = defineSkill({
    name: "price",
    checks: { price: () => 0 },
    matters: { price: ({ from, to }) => Math.abs(to - from) > 0.05 * from },
    act(pass) {
      seen.push([pass.board.price.value, pass.changes.price?.from]);
      pass.followUp("1h");
    },
  });
  const sim = await simulate(price, { checks: { price: 100 } });
  for (const value of [103, 106]) {
    sim.set({ price: value });
    await sim.advance("90m");
    await sim.crash();
  }
  expect(seen).toContainEqual([103, undefined]);
  expect(seen.filter(([, from]) => from !== undefined)).toEqual([[106, 100]]);
});

test.each([
  [{ matters: { prise: () => true } }, "matters.prise: no check has that name"],
  [{ checks: { log: { ...fromFunction(() => 1), kind: "stream" } }, matters: { log: () => true } }, "stream"],
  [{ pings: { guards: { noEmail: "@" } } }, "pings.guards.noEmail"],
  [{ pings: { gaurds: {} } }, "gaurds"],
])("a wrong rule throws at load (%#)", (parts, cause) => {
  expect(() => defineWatch({ name: "w", ...parts })).toThrow(cause);
});
