import { defineWatch } from "@watch/runtime";
import { expect, test } from "vitest";
import { checkRunbook } from "../index.ts";

const ask = (pass, key = "failed") =>
  pass.ping({ key, ask: "Take over?", options: ["yes", "no"], evidence: [pass.board.deploy] });

/** A correct runbook, but for the parts that are replaced. */
function runbook({
  blind = (pass) => pass.ping({ key: "blind", report: "Cannot read it.", evidence: [pass.board.deploy] }),
  healthy = (pass) => pass.resolve(...pass.openPings.map(({ key }) => key)),
  bound = () => ({ limit: 1, per: "6h" }),
  stuck = ask,
} = {}) {
  return defineWatch({
    name: "deploy",
    checks: { deploy: () => "" },
    conditions: { migrating: () => false },
    standing: [
      { class: "prohibition", key: "hold", text: "Hold.", while: "migrating", forbids: ["rollback"] },
    ],
    async act(pass) {
      const { deploy } = pass.board;
      if (!deploy.measured) return blind(pass);
      if (deploy.value !== "ERROR") return healthy(pass);
      const { outcome } = await pass.intervene({ action: "rollback", ...bound(pass) }, () => undefined);
      if (outcome !== "done") stuck(pass);
    },
  });
}
const values = { deploy: ["READY", "BUILDING", "ERROR"] };
const reportOn = (parts, options = {}) =>
  checkRunbook(runbook(parts), { values, ...options }).then(
    () => "passed",
    ({ message }) => message,
  );
/** What happened in a report's history, without the healthy start and the closing spells. */
const happenings = (report) =>
  [...report.matchAll(/^ {2}\d+\. (.*); wait/gm)]
    .map(([, step]) => step)
    .filter((step) => !/^nothing changes|^all is healthy/.test(step));

const ERROR = 'deploy becomes "ERROR"';
const resolveThenAsk = (pass) => [pass.resolve("failed"), ask(pass)];
const crashOnAnswer = (pass) => (pass.answers.length > 0 ? pass.answers[0].nothing.here : ask(pass));

test.each([
  ["a key that changes", "no-repeated-ask", { stuck: (pass) => ask(pass, pass.id) }, 3],
  ["a resolve before each ask", "no-repeated-ask", { stuck: resolveThenAsk }, 3],
  ["no limit", "bounded-interventions", { bound: () => ({}) }, 1],
  [
    "a subject that changes",
    "bounded-interventions",
    { bound: ({ id }) => ({ subject: id, limit: 1, per: "6h" }) },
    1,
  ],
  ["silence when blind", "blindness-reported", { blind: () => undefined }, 1],
  ["a forgotten key", "pings-resolved", { healthy: (pass) => pass.resolve("blind") }, 1],
  ["a throw at an answer", "act-never-throws", { stuck: crashOnAnswer }, 3],
])("%s breaks %s, and the history is shrunk", async (_, invariant, parts, most) => {
  const report = await reportOn(parts);
  expect(report).toContain(`breaks the invariant "${invariant}"`);
  expect(happenings(report)).toContain(parts.blind ? "polls of deploy start to fail" : ERROR);
  expect(happenings(report).length).toBeLessThanOrEqual(most);
});

test("a report has the invariant, the steps, the transcript and the seed", async () => {
  expect(await reportOn({ blind: () => undefined }, { seed: 7 })).toMatchInlineSnapshot(`
    "The runbook "deploy" breaks the invariant "blindness-reported". The check "deploy" could not be measured for long, and nobody was told. Ping when it is not measured.

    The shortest history found:
      1. start with migrating = false, deploy = "READY"
      2. polls of deploy start to fail; wait 4m
      3. nothing changes; wait 4h

    Transcript:
      00:00:00 baseline deploy: READY
      00:00:00 START the first pass
      00:02:00 poll failed deploy: the poll failed
      00:04:00 CHANGE deploy: cannot measure: the poll failed

    To see it again, give the same options and seed: 7."
  `);
});

test("the same seed gives the same report", async () => {
  const [first, second] = [
    await reportOn({ stuck: crashOnAnswer }),
    await reportOn({ stuck: crashOnAnswer }),
  ];
  expect(first).toContain("the operator answers");
  expect(second).toBe(first);
});

test.each([
  ["asks once", {}],
  [
    "asks again once it is answered",
    { stuck: (pass) => (pass.answers.length > 0 ? resolveThenAsk(pass) : ask(pass)) },
  ],
  ["retries often, within a limit", { bound: () => ({ limit: 20, per: "1h" }) }],
])("a runbook that %s passes", async (_, parts) => {
  expect(await reportOn(parts, { runs: 15 })).toBe("passed");
});

test("a built-in invariant can be turned off", async () => {
  const invariants = { "blindness-reported": false };
  expect(await reportOn({ blind: () => undefined }, { invariants, runs: 1 })).toBe("passed");
});

test("what is healthy can be given", async () => {
  const options = { values: { deploy: ["ERROR", "READY"] }, runs: 1 };
  expect(await reportOn({}, options)).toContain("pings-resolved");
  expect(await reportOn({}, { ...options, healthy: { deploy: "READY" } })).toBe("passed");
});

test.each([
  ["gives false", (sim) => !sim.interventions.some(({ outcome }) => outcome === "failed")],
  ["throws", (sim) => expect(sim.interventions.map(({ outcome }) => outcome)).not.toContain("failed")],
])("an invariant of one's own is broken when it %s", async (_, own) => {
  const report = await reportOn({}, { invariants: { own } });
  expect(report).toContain('breaks the invariant "own"');
  expect(happenings(report).toSorted()).toEqual([ERROR, "interventions start to fail"]);
});

test.each([
  [{ values: {} }, 'The check "deploy" has no script'],
  [{ values: { deplyo: ["A"] } }, 'no check or condition "deplyo"'],
  [{ values: { deploy: [] } }, "needs a value"],
  [{ invariants: { "pings-resolve": false } }, 'no invariant "pings-resolve"'],
  [{ runs: 0 }, "runs"],
])("the options %j are refused", async (options, message) => {
  expect(await reportOn({}, options)).toContain(message);
});
