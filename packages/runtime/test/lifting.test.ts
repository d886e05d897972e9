import { expect, test } from "vitest";
import { tick } from "../src/index.ts";
import { acting, ask, isDown, typeProhibition } from "./rig.ts";

const FREEZE = "- `freeze` Restart nothing.\n  - forbids: restart";
const restart = (pass) =>
  isDown(pass) && pass.reasons[0].event !== "outcome" && pass.intervene({ action: "restart" }, () => {});
const lifts = (svc) =>
  svc.wakes().flatMap(({ reasons }) => reasons.filter(({ event }) => event === "lifted"));

async function frozen(bullet = FREEZE, definition = {}) {
  const svc = await acting({ act: restart, ...definition });
  await typeProhibition(svc, bullet);
  await svc.become("DOWN", "8h");
  expect([svc.outcomes(), lifts(svc)]).toEqual([["freeze"], []]);
  return svc;
}

test.each([
  ["deleted", (text) => text.replace(`${FREEZE}\n`, "")],
  ["rewritten to forbid something else", (text) => text.replace("forbids: restart", "forbids: deploy")],
])("a prohibition that refused an action wakes once when it is %s, even after a restart", async (_, edit) => {
  const svc = await frozen();
  await svc.restart();
  await svc.edit("ledger.md", edit);
  await svc.clock.advance("1m");
  expect(svc.outcomes()).toEqual(["freeze", "done"]);
  await svc.clock.advance("8h");
  expect(lifts(svc)).toEqual([
    { event: "lifted", key: "freeze", reason: "freeze no longer forbids restart" },
  ]);
});

test("its condition is measured at the polls, and one that cannot be measured lifts nothing", async () => {
  let release = () => true;
  const svc = await frozen(`${FREEZE}\n  - while: release`, { conditions: { release: () => release() } });
  release = () => Promise.reject(new Error("down"));
  await svc.clock.advance("5m");
  expect(lifts(svc)).toEqual([]);
  release = () => false;
  await svc.clock.advance("1m");
  expect(svc.outcomes()).toEqual(["freeze", "done"]);
});

test("a tick notices it too, but not in a ledger that has been emptied", async () => {
  const svc = await frozen();
  await svc.stop();
  const text = await svc.text("ledger.md");
  const tickWith = async (ledger) => {
    await svc.edit("ledger.md", () => ledger);
    await svc.clock.advance("1m");
    await tick(svc.runbook, svc.run);
    return lifts(svc).length;
  };
  expect([await tickWith(""), await tickWith(text)]).toEqual([0, 0]);
  expect(await tickWith(text.replace(`${FREEZE}\n`, ""))).toBe(1);
});

test("a prohibition that refused nothing is lifted in silence", async () => {
  const svc = await acting({ act: restart });
  await typeProhibition(svc, FREEZE);
  await svc.clock.advance("2h");
  await svc.edit("ledger.md", (text) => text.replace(`${FREEZE}\n`, ""));
  await svc.clock.advance("2h");
  expect(svc.acts()).toEqual(["0 start"]);
});

test("a later pass sees whether an open ask is waiting, answered or expired", async () => {
  const act = (pass) => {
    for (const key of ["a", "b"]) ask(pass, { key, expiresIn: "1h" });
    pass.followUp("40m");
  };
  const svc = await acting({ act });
  await svc.watch.answer(svc.sent[0].id, { text: "Yes.", by: "operator" });
  await svc.clock.advance("81m");
  const seen = (at) =>
    svc.passes.at(at).openPings.map(({ key, answer, expired }) => [key, answer?.text, expired]);
  expect(seen(-2)).toEqual([
    ["a", "Yes.", false],
    ["b", undefined, false],
  ]);
  expect(seen(-1)).toEqual([
    ["a", "Yes.", false],
    ["b", undefined, true],
  ]);
  const byKey = await svc.watch.answer("b", { text: "No.", by: "operator" });
  expect(byKey.error.message).toContain(svc.sent[1].id);
});
