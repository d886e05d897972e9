/** How the first release wrote the format 1 fixtures, with its built packages. They are never written again. */
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { linesOf, orThrow, record } from "@watch/core";
import { addInstance, answerPing, editLedger, loadLedger, mutePings, readStatus, tick } from "@watch/runtime";
import {
  declineProposal,
  listProposals,
  markImprovement,
  promoteProposal,
  proposeWatch,
  readMeasurements,
  recordEvidence,
  rest,
} from "@watch/runtime/measuring";
import { virtualClock } from "@watch/testing";
import { writeFixtures } from "../stored/write.ts";
import { askDown, DRAIN, lastSeen, minute, RESTART, rules, runbooksOf } from "./world.ts";

const WATCHCTL = fileURLToPath(new URL("../../../cli/bin/watchctl.cjs", import.meta.url));
const FIRST_DAY = -26 * 60;

/** Lives through two days, and gives what this version then reads back. */
async function play(open) {
  const clock = virtualClock(minute(FIRST_DAY));
  const store = open(clock);
  const options = { store, clock };
  const world = {
    web: "UP",
    orders: [
      { id: 1, state: "paid" },
      { id: 2, state: "paid" },
    ],
    errors: [],
    p95: 200,
  };
  Object.assign(world, { sent: [], criticised: [], graded: [] });
  const { shop, repo, support, grades } = runbooksOf(world, store);
  const at = async (n, changes = {}, more = {}) => {
    await clock.jumpTo(minute(n));
    Object.assign(world, { act: undefined }, changes);
    orThrow(await tick(shop, { ...options, ...more }));
  };
  const release = (pass, text) =>
    orThrow(pass.record({ class: "board", key: "release", text, rederive: "cat RELEASE" }));

  // The first day leaves the standing lines, an archive, and evidence that will be folded into counts.
  await at(FIRST_DAY, {
    act(pass) {
      orThrow(
        pass.record({ class: "trap", key: "cache", text: "Warming the cache does not fix cold starts." }),
      );
      orThrow(
        pass.record({
          class: "legal-hold",
          key: "audit",
          text: "Keep the audit logs.",
          fields: { matter: "M-7" },
        }),
      );
      pass.record({ key: "idea", text: "Move the shop to a larger machine.", need: "no", about: "plan" });
      release(pass, "Release 41 is live.");
      orThrow(pass.spend({ usd: "0.25", model: "large" }));
    },
  });
  const hold = {
    class: "prohibition",
    key: "keep-orders",
    text: "Never purge the orders.",
    forbids: ["purge"],
  };
  orThrow(await editLedger("shop", (ledger) => record(ledger, hold, clock.now(), rules), { store, rules }));
  await at(FIRST_DAY + 1, { web: "DEPLOYING", act: (pass) => release(pass, "Release 42 is live.") });
  await at(FIRST_DAY + 61);

  await at(0, { web: "UP" });
  await at(1, {
    web: "DOWN",
    async act(pass) {
      await pass.hop("restart", () => pass.intervene(RESTART, () => undefined));
      pass.memo.restarts++;
      orThrow(pass.spend({ usd: "0.0412", model: "small" }));
      orThrow(askDown(pass));
      orThrow(
        pass.ping({
          key: "refund",
          ask: "Refund the failed orders?",
          options: ["refund", "wait"],
          evidence: [pass.board.web],
        }),
      );
    },
  });
  await at(2);
  const refund = world.sent.find(({ key }) => key === "refund");
  orThrow(await answerPing(shop, refund.id, { option: "refund", by: "operator" }, options));
  orThrow(await mutePings(shop, { key: "noise*", for: "2h" }, options));
  await at(3, {
    ...lastSeen(),
    web: "SLOW",
    chatDown: true,
    act(pass) {
      release(pass, "Release 43 is live.");
      orThrow(
        pass.ping({
          key: "disk",
          report: "The disk is full.",
          evidence: [{ subject: "disk", value: "full", source: "df" }],
        }),
      );
      pass.followUp("20m", "check the refunds");
    },
  });
  await at(3.25, { web: "PARTIAL" }, { trigger: true });
  await at(3.5, { web: "DEGRADED" }, { trigger: true });
  // It is stopped in the middle of an intervention, which leaves that open and its wake pending.
  const stopping = new AbortController();
  const act = (pass) => pass.intervene(DRAIN, () => new Promise(() => stopping.abort()));
  await at(4, { ...lastSeen(), act }, { signal: stopping.signal, trigger: true });

  world.chatDown = false;
  orThrow(await addInstance(repo, "acme", { branch: "trunk" }, options));
  orThrow(await tick(repo.instance("acme", { branch: "trunk" }), options));

  const [askedAt, repliedAt] = [minute(0), minute(0.25)].map((time) => new Date(time).toISOString());
  const reply = (id) => ({
    type: "ask",
    id,
    agent: "helpdesk",
    edge: "chat",
    askedAt,
    repliedAt,
    marker: id,
  });
  const rows = [
    reply("a1"),
    reply("a2"),
    { type: "verdict", ask: "a1", grade: "F", at: repliedAt },
    { type: "thumb", ask: "a1", up: false },
  ];
  orThrow(await recordEvidence("support", rows, options));
  const turn = async () => {
    await clock.advance("2s");
    orThrow(await tick(support, { ...options, trigger: true }));
  };
  await turn();
  orThrow(
    await markImprovement("support", { ask: "a1", note: "It guessed the policy.", by: "operator" }, options),
  );
  orThrow(await proposeWatch("support", { agent: "helpdesk", when: "usd_today > 5" }, options));
  for (let n = 0; n < 8; n++) await turn();
  const [first, , last] = orThrow(await listProposals("support", options));
  orThrow(await declineProposal("support", first.id, { by: "operator", reason: "Too broad." }, options));
  orThrow(await promoteProposal("support", last.id, { by: "operator" }, options));
  orThrow(await rest("support", "resiliency", { by: "operator" }, options));
  await turn();
  orThrow(await tick(grades, options));

  await clock.jumpTo(minute(5));
  const seen = { watches: {}, proposals: orThrow(await listProposals("support", options)) };
  for (const name of await store.list()) {
    const journal = [];
    for await (const line of store.read(name, "journal")) journal.push(line);
    seen.watches[name] = {
      documents: await store.list(name),
      status: orThrow(await readStatus(name, options)),
      lines: linesOf(orThrow(await loadLedger(name, { store, rules }))),
      measurements: orThrow(await readMeasurements(name, options)),
      journalLines: journal.length,
    };
  }
  return seen;
}

await writeFixtures("format-1", play, async ({ dir, database, fixtures, saveJson }) => {
  saveJson("ledger.json", orThrow(await loadLedger("shop", { store: database, rules })));
  const flags = [
    ["--file", "status.json", "--select", "json.state", "--check", "disk=cat disk.json"],
    [
      "--condition",
      "migrating=test -e migrating",
      "--threshold",
      "budget=usd_today > 5",
      "--max-spend",
      "10",
    ],
    ["--every", "*/5 * * * *", "--zone", "Europe/Paris", "--heartbeat", "2h", "--lease", "5m"],
    ["--budget", "6", "--backoff", "10m", "--settle", "never", "--dry-stop", "500"],
    ["--stop-when", "test -e finished", "--tick-cmd", "cat > wake.json"],
    ["--sink", "slack:SLACK_URL", "--remind-every", "4h", "--group-wait", "30s"],
  ];
  execFileSync(process.execPath, [WATCHCTL, "arm", "deploy", "--dir", dir, "--force", ...flags.flat()]);
  cpSync(join(dir, "watches/deploy.watch.json"), join(fixtures, "deploy.watch.json"));
});
