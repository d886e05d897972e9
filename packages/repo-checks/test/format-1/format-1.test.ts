import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ledgerSchema, linesOf, lintLedger, orThrow, parseLedger, renderLedger, retire } from "@watch/core";
import { alarmSchema, parseRow } from "@watch/measure";
import { scorebookSchema } from "@watch/measure/internal";
import { pingsSchema } from "@watch/ping";
import { gateSchema, pendingSchema } from "@watch/probe";
import { answerPing, loadLedger, loadLedgerHistory, pruneLedger, readStatus, tick } from "@watch/runtime";
import { runbookFor } from "@watch/runtime/internal";
import { listProposals, promoteProposal, readMeasurements, thumbPing } from "@watch/runtime/measuring";
import { loadRunbook } from "@watch/runtime/node";
import { virtualClock } from "@watch/testing";
import { expect, test } from "vitest";
import { loadBookkeeping } from "../../../runtime/src/engine/stored-bookkeeping.ts";
import { proposalStore } from "../../../runtime/src/watches/proposal-store.ts";
import { fixturesOf, folder, inJson, lose } from "../stored/open.ts";
import { askDown, DRAIN, lastSeen, minute, RESTART, rules, runbooksOf } from "./world.ts";

const { fixture, fixtureJson, inEachStore, testLosses } = fixturesOf("format-1");

/** What the version that wrote the fixtures read back from them. */
const seen = fixtureJson("seen.json");
const { pendingWake, openPings, undelivered } = seen.watches.shop.status;
const idOf = (key) => openPings.find((ping) => ping.key === key).id;

/** The stored watches, a minute after the writer left them. */
function open(storeOn) {
  const clock = virtualClock(minute(5));
  const store = storeOn(clock);
  const world = { ...lastSeen(), sent: [], criticised: [], graded: [] };
  const runbooks = runbooksOf(world, store);
  const journal = [];
  const options = { store, clock, onEvent: (line) => journal.push(line) };
  const text = async (watch, document) => (await store.load(watch, document)).text;
  return {
    ...{ store, options, world, journal, text, ...runbooks },
    json: async (watch, document) => JSON.parse(await text(watch, document)),
    /** Runs the shop at a minute, and gives what `act` gave on each pass. */
    async at(n, act = (pass) => pass) {
      const results = [];
      world.act = async (pass) => void results.push(await act(pass));
      await clock.jumpTo(minute(n));
      orThrow(await tick(runbooks.shop, options));
      return results;
    },
  };
}

const inBook = (change) => inJson("shop", "bookkeeping.json", change);

/** Each promise, a check of it, and a loss that the check must notice. */
const PROMISES = [
  [
    "each watch reads as it did",
    async ({ store, options }) => {
      expect(await store.list()).toEqual(Object.keys(seen.watches));
      for (const [name, was] of Object.entries(seen.watches)) {
        const journal = [];
        for await (const line of store.read(name, "journal")) journal.push(JSON.parse(line));
        expect({
          documents: await store.list(name),
          status: orThrow(await readStatus(name, options)),
          lines: linesOf(orThrow(await loadLedger(name, { store, rules }))),
          measurements: orThrow(await readMeasurements(name, options)),
          journalLines: journal.length,
        }).toMatchObject(was);
      }
    },
    inJson("shop", "scorebook.json", (book) => lose(book, "recent", [])),
  ],
  [
    "parsing drops no stored field",
    async ({ store, json }) => {
      const keeps = (parsed, { format, ...stored }) => expect(parsed).toMatchObject(stored);
      for (const name of Object.keys(seen.watches))
        keeps((await loadBookkeeping(store, name)).book, await json(name, "bookkeeping.json"));
      keeps(await proposalStore(store, "support").read(), await json("support", "proposals.json"));
      for (const name of ["shop", "support"]) {
        const scorebook = await json(name, "scorebook.json");
        keeps(scorebookSchema.parse(scorebook), scorebook);
        for await (const line of store.read(name, "evidence"))
          keeps(orThrow(parseRow(JSON.parse(line))), JSON.parse(line));
      }
    },
    inBook((book) => lose(book.timers.followUps[0], "unknown", 1)),
  ],
  [
    "state that a user keeps parses with the exported schemas",
    async ({ json, text }) => {
      const { gate, pings, wake } = await json("shop", "bookkeeping.json");
      const { reasons, openedAt, ...pending } = wake;
      expect(gateSchema.parse(gate)).toMatchObject(gate);
      expect(pingsSchema.parse(pings)).toMatchObject(pings);
      expect(pendingSchema.parse(pending)).toMatchObject(pending);
      expect(alarmSchema.parse(gate.tracks.slow.cursor)).toMatchObject({ turningSince: minute(3) });
      expect(renderLedger(ledgerSchema.parse(fixtureJson("ledger.json")))).toBe(
        await text("shop", "ledger.md"),
      );
    },
    inBook((book) => lose(book.pings.mutes[0], "unknown", 1)),
  ],
  [
    "nothing is reported as damaged",
    async ({ at, journal, options, support, grades }) => {
      await at(5);
      for (const runbook of [support, grades]) orThrow(await tick(runbook, { ...options, trigger: true }));
      expect(journal.filter(({ event }) => /damaged|warning|refused|failed|start|armed/.test(event))).toEqual(
        [],
      );
      for (const name of Object.keys(seen.watches))
        expect((await options.store.list(name)).filter((document) => /damaged/.test(document))).toEqual([]);
    },
    inBook((book) => lose(book, "polls", "many")),
  ],
  [
    "the ledger keeps its bytes, and its exempt class stands without the rule set",
    async ({ text }) => {
      const markdown = await text("shop", "ledger.md");
      expect(renderLedger(orThrow(parseLedger(markdown, rules)))).toBe(markdown);
      expect(lintLedger(orThrow(parseLedger(markdown, rules)), minute(5))).toEqual([]);
      expect(retire(orThrow(parseLedger(markdown)), "audit", { by: "agent" }, minute(5)).isErr()).toBe(true);
    },
    ["shop", "ledger.md", (text) => text.replace("legal-hold, exempt", "legal-hold")],
  ],
  [
    "retired lines join the archive",
    async ({ store, text }) => {
      expect(orThrow(await pruneLedger("shop", { store, rules })).archives).toHaveProperty([
        "archive/2026-03-10.md",
      ]);
      expect(await text("shop", "archive/2026-03-10.md")).toContain("Release 42 is live.");
      expect(JSON.stringify(orThrow(await loadLedgerHistory("shop", { store, rules })))).toContain(
        "Release 41 is live.",
      );
    },
    ["shop", "retired.md", (text) => text.replace(/^- [\s\S]*/m, "")],
  ],
  [
    "the pending wake is retried under its id, with the memo",
    async ({ at }) =>
      expect(await at(5)).toMatchObject([
        {
          id: pendingWake.id,
          attempt: 2,
          changes: { web: { from: "DEGRADED", to: "FAILING" } },
          memo: { restarts: 1 },
        },
      ]),
    inBook((book) => lose(book, "wake", null)),
  ],
  [
    "the prohibitions, the limit and the open intervention still refuse",
    async ({ at }) => {
      const [outcomes] = await at(5, async (pass) => {
        const results = [];
        for (const wish of [{ action: "rollback" }, { action: "purge" }, RESTART, DRAIN])
          results.push(await pass.intervene(wish, () => undefined));
        return results.map(({ by, outcome }) => by ?? outcome);
      });
      expect(outcomes).toEqual(["no-rollback", "keep-orders", "limit", "unknown-outcome"]);
    },
    inBook((book) => book.interventions.shift()),
  ],
  [
    "the undelivered ping is delivered, and no ask is repeated",
    async ({ at, world }) => {
      expect((await at(5, askDown)).map(orThrow)).toMatchObject([
        { reason: "already-open", id: idOf("down") },
      ]);
      expect(world.sent).toMatchObject([{ id: undelivered[0].id, key: "disk", body: "The disk is full." }]);
    },
    inBook((book) => lose(book.pings, "outbox", [])),
  ],
  [
    "the open ask takes an answer, and the answered one does not",
    async ({ at, shop, options }) => {
      expect(
        (await answerPing(shop, idOf("refund"), { option: "wait", by: "operator" }, options)).isErr(),
      ).toBe(true);
      orThrow(await answerPing(shop, idOf("down"), { option: "yes", by: "operator" }, options));
      expect((await at(5)).flatMap(({ answers }) => answers)).toMatchObject([{ key: "down", option: "yes" }]);
    },
    inBook((book) => delete book.pings.incidents.find(({ answer }) => answer).answer),
  ],
  [
    "the mute still holds",
    async ({ at }) => {
      const noise = (pass) =>
        orThrow(pass.ping({ key: "noise-fan", report: "It hums.", evidence: [pass.board.web] }));
      expect(await at(5, noise)).toMatchObject([{ reason: "held" }]);
    },
    inBook((book) => lose(book.pings, "mutes", [])),
  ],
  [
    "a known state is still a repeat",
    async ({ at, world, journal }) => {
      await at(5);
      world.web = "SLOW";
      expect(await at(6, ({ id }) => id)).toEqual([]);
      expect(journal.at(-1)).toMatchObject({ event: "repeat" });
    },
    inBook((book) => lose(book.gate.tracks.web, "register", book.gate.tracks.slow.register)),
  ],
  [
    "the set and the stream give only what is new",
    async ({ at, world, journal }) => {
      world.errors.push("out of stock");
      world.orders[1].state = "shipped";
      await at(5);
      expect(
        journal.flatMap(({ changes = [] }) => changes.filter(({ check }) => check !== "web")),
      ).toMatchObject([
        { check: "errors", added: ["out of stock"] },
        { check: "orders", item: "3", from: "paid", to: "shipped" },
      ]);
    },
    inBook((book) => lose(book.gate.tracks.errors.stream, "cursor", 0)),
  ],
  [
    "the threshold's hold runs on",
    async ({ at, world }) => {
      const isRed = () => world.sent.some(({ key }) => key === "red:slow");
      await at(12);
      expect(isRed()).toBe(false);
      await at(13);
      expect(isRed()).toBe(true);
    },
    inBook((book) => lose(book.gate.tracks.slow.cursor, "turningSince", null)),
  ],
  [
    "the follow-up and the schedule fall due",
    async ({ at }) => {
      const reasonsAt = async (n) => (await at(n)).flatMap(({ reasons }) => reasons);
      expect(await reasonsAt(22)).not.toContainEqual(expect.objectContaining({ event: "follow-up" }));
      expect(await reasonsAt(23)).toMatchObject([{ event: "follow-up", note: "check the refunds" }]);
      expect(await reasonsAt(300)).toContainEqual(
        expect.objectContaining({ event: "schedule", schedule: "digest" }),
      );
    },
    inBook((book) => lose(book.timers, "followUps", [])),
  ],
  [
    "the proposals stand, and a draft can be promoted",
    async ({ options, support, world }) => {
      const proposals = orThrow(await listProposals("support", options));
      expect(proposals).toMatchObject(seen.proposals);
      expect(proposals.map(({ state }) => state)).toEqual(["declined", "draft", "promoted", "draft"]);
      orThrow(await promoteProposal("support", proposals[1].id, { by: "operator" }, options));
      orThrow(await tick(support, { ...options, trigger: true }));
      expect(world.criticised).toEqual([]);
    },
    inJson("support", "proposals.json", (desk) => lose(desk.requests[0], "settled", false)),
  ],
  [
    "a reply that could not be graded is not tried again",
    async ({ options, grades, world }) => {
      await options.clock.advance("2m");
      orThrow(await tick(grades, options));
      expect(world.graded).toEqual([]);
    },
    inJson("support.grades", "ungraded.json", (ungraded) => lose(ungraded, "failed", [])),
  ],
  [
    "the instance has its parameters, and the journal knows which wake sent a ping",
    async ({ store, options, repo }) => {
      const instance = await runbookFor("repo.acme", [repo], store);
      expect(orThrow(await tick(instance, { ...options, trigger: true })).wakes).toEqual([]);
      expect(orThrow(await thumbPing("shop", idOf("down"), true, options)).ask).toMatch(/^shop-/);
    },
    inJson("repo.acme", "instance.json", (instance) => lose(instance.params, "branch", "other")),
  ],
];

const HOSTS = Array.from({ length: 12 }, (_, n) => `host-${n}`);
const LONG_PAGE = "Every host is failing.\n".repeat(2_000);

/**
 * Gives the shop a long state and a burst of pings, which need format 2. Its process dies once `survive` documents
 * are written, in the middle of a commit if that is where they end. Says whether it did die.
 */
async function growsToFormat2(storeOn, survive) {
  const { store, options, world, shop, at, journal, json } = open(storeOn);
  const outage = (pass) => {
    for (const key of HOSTS) pass.ping({ key, report: "It is down.", evidence: [pass.board.web] });
  };
  let left = survive;
  const commit = async (watch, writes, epoch) => {
    const kept = writes.slice(0, Math.max(0, left));
    left -= writes.length;
    const committed = await store.commit(watch, kept, epoch);
    if (left >= 0) return committed;
    world.chatDown = true;
    throw new Error("It was killed.");
  };
  Object.assign(world, { web: LONG_PAGE, act: outage });
  await tick(shop, { ...options, store: { ...store, commit }, trigger: true });

  world.chatDown = false;
  await at(30, outage);
  await at(31, outage);
  const { book, damaged } = await loadBookkeeping(store, "shop");
  expect([...damaged, ...journal.filter(({ event }) => event === "damaged")]).toEqual([]);
  expect(await json("shop", "bookkeeping.json")).toMatchObject({ format: 2, memo: { restarts: 1 } });
  expect(JSON.stringify(book.gate)).toContain(JSON.stringify(LONG_PAGE.trim()).slice(0, -1));
  expect(book.pings.incidents.map(({ message }) => message.id)).toEqual(
    expect.arrayContaining(openPings.map(({ id }) => id)),
  );
  const exempt = (lines) => lines.filter(({ kind }) => kind === "standing");
  expect(exempt(linesOf(orThrow(await loadLedger("shop", { store, rules }))))).toMatchObject(
    exempt(seen.watches.shop.lines),
  );
  const sent = world.sent.map(({ key }) => key).filter((key) => [...HOSTS, "disk"].includes(key));
  expect(new Set(sent).size).toBe(HOSTS.length + 1);
  expect(sent.length).toBeLessThanOrEqual(HOSTS.length + 2);
  return left < 0;
}

inEachStore((storeOn) => {
  test.each(PROMISES)("%s", (_, check) => check(open(storeOn)));
  test("it grows into format 2, wherever its process is killed", async () => {
    let survive = 0;
    while (await growsToFormat2(storeOn, survive)) survive++;
    expect(survive).toBeGreaterThan(HOSTS.length);
  });
});

testLosses(PROMISES, open);

test("the runbook that arm wrote loads with every setting", async () => {
  const dir = folder();
  const load = (json) => {
    writeFileSync(join(dir, "deploy.watch.json"), json);
    return loadRunbook(join(dir, "deploy.watch.json"), { dir });
  };
  const written = readFileSync(fixture("deploy.watch.json"), "utf8");
  const minutes = (n) => n * 60_000;
  const runbook = orThrow(await load(written));
  expect(Object.keys(runbook.checks)).toEqual(["deploy", "disk", "budget"]);
  expect(runbook).toMatchObject({
    every: { kind: "cron", zone: "Europe/Paris" },
    conditions: { migrating: { source: "test -e migrating" } },
    bounds: { budget: 6, backoff: minutes(10), settle: null, dryStop: 500 },
    pings: { sinks: [{ name: "slack:SLACK_URL" }], policy: { remindEvery: minutes(240), groupWait: 30_000 } },
    stopWhen: { source: "test -e finished" },
    ...{ heartbeat: minutes(120), timeout: minutes(5), maxSpend: "10", tickCmd: "cat > wake.json" },
  });
  expect((await load(written.replace('"tickCmd"', '"tick"'))).isErr()).toBe(true);
});
