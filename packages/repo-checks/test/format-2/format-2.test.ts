import { linesOf, orThrow } from "@watch/core";
import { answerPing, loadLedger, pushEvent, readStatus, tick } from "@watch/runtime";
import { virtualClock } from "@watch/testing";
import { expect, test } from "vitest";
import { isFollowed } from "../../../cli/src/follow/followed.ts";
import { loadBookkeeping } from "../../../runtime/src/engine/stored-bookkeeping.ts";
import { fixturesOf, inJson, lose } from "../stored/open.ts";
import { HOSTS, LAST, LONG_PAGE, lastSeen, minute, runbookOf } from "./world.ts";

const { fixtureJson, inEachStore, testLosses } = fixturesOf("format-2");

/** What the version that wrote the fixtures read back from them. */
const { sent: sentBefore, ...seen } = fixtureJson("seen.json");
const approval = seen.status.openPings.find(({ key }) => key === "approval:rollback");
const INBOX = seen.documents.find((name) => name.startsWith("inbox/"));

/** The stored watch, as the writer left it. */
function open(storeOn) {
  const clock = virtualClock(minute(LAST));
  const store = storeOn(clock);
  const [sent, journal] = [[], []];
  const world = { ...lastSeen(), ran: [], send: ({ key }) => void sent.push(key) };
  const site = runbookOf(world);
  const host = { runAction: async () => "" };
  const options = { store, clock, host, onEvent: (line) => journal.push(line) };
  return {
    ...{ store, options, world, site, sent, journal },
    book: async () => (await loadBookkeeping(store, "site")).book,
    /** Runs the watch some minutes later, and gives what `act` gave on each pass. */
    async after(minutes, act = (pass) => pass) {
      const results = [];
      world.act = async (pass) => void results.push(await act(pass));
      await clock.jumpTo(minute(LAST + minutes));
      orThrow(await tick(site, options));
      return results;
    },
  };
}

const inBook = (change) => inJson("site", "bookkeeping.json", change);

/** Each promise, a check of it, and a loss that the check must notice. */
const PROMISES = [
  [
    "the watch reads as it did",
    async ({ store, options }) =>
      expect({
        documents: await store.list("site"),
        status: orThrow(await readStatus("site", options)),
        lines: linesOf(orThrow(await loadLedger("site", { store }))),
      }).toMatchObject(seen),
    inBook((book) => book.pings.incidents.pop()),
  ],
  [
    "parsing drops no stored field",
    async ({ store, book }) => {
      const { texts, receipts, ...stored } = JSON.parse((await store.load("site", "bookkeeping.json")).text);
      expect([stored.format, texts.length, receipts.taken]).toEqual([2, 1, 0]);
      stored.gate.tracks.page.state.text = LONG_PAGE;
      stored.pings.outbox = stored.pings.outbox.filter(({ message }) => !sentBefore.includes(message.key));
      expect(await book()).toMatchObject(stored);
    },
    inBook((book) => lose(book.approvals[0], "unknown", 1)),
  ],
  [
    "nothing is reported as damaged",
    async ({ after, journal, store }) => {
      await after(1);
      expect(journal.filter(({ event }) => /damaged|warning|refused|failed|start|armed/.test(event))).toEqual(
        [],
      );
      expect((await store.list("site")).filter((name) => /damaged/.test(name))).toEqual([]);
    },
    ["site", "receipts/0.json", (text) => text.slice(1)],
  ],
  [
    "the rest of the burst is sent, and no ping twice",
    async ({ after, sent }) => {
      await after(1);
      expect([...sentBefore, ...sent].filter((key) => HOSTS.includes(key))).toEqual(HOSTS);
    },
    inJson("site", "receipts/0.json", (page) => page.receipts.pop()),
  ],
  [
    "the next change of the long state is from all of it",
    async ({ after, world }) => {
      await after(1);
      world.page = "All is well again.";
      expect(await after(2, ({ changes }) => changes.page?.from === LONG_PAGE)).toEqual([true]);
    },
    ["site", "texts/0.txt", (text) => text.replace("failing", "falling")],
  ],
  [
    "a yes to the open approval runs its action",
    async ({ after, site, options, world }) => {
      orThrow(await answerPing(site, approval.id, { option: "yes", by: "operator" }, options));
      await after(1, (pass) => pass.intervene({ action: "rollback" }));
      expect(world.ran).toEqual(["rollback"]);
    },
    inBook((book) => lose(book, "approvals", [])),
  ],
  [
    "the unhandled event is handed over once, and the ids are remembered",
    async ({ after, site, options }) => {
      for (const id of ["alert-1", "alert-2"])
        expect(orThrow(await pushEvent(site, "alerts", {}, { id, ...options })).duplicate).toBe(true);
      const events = ({ changes }) => changes.alerts?.added ?? [];
      expect([await after(1, events), await after(2, events)].flat(2)).toEqual(['{"alert":"waiting"}']);
    },
    inJson("site", INBOX, (inbox) => inbox.ids.pop()),
  ],
  [
    "an outage is waited out for as long as the earlier ones lasted, and then told",
    async ({ after, world }) => {
      await after(1);
      world.web = "DOWN";
      const health = ({ changes }) => changes.web?.healthy;
      expect(await after(2, health)).toEqual([]);
      expect(await after(4, health)).toEqual([false]);
    },
    inBook(({ gate: { tracks } }) => [tracks.web, tracks.web.health].map((kept) => delete kept.spells)),
  ],
  [
    "the set gives only what is new, and knows how large it has been",
    async ({ after, world, journal, book }) => {
      world.pods = ["web-1"];
      await after(1);
      const changes = journal.flatMap(({ changes = [] }) => changes.filter(({ check }) => check === "pods"));
      expect(changes).toMatchObject([{ item: "web-3" }]);
      expect((await book()).gate.tracks.pods.listing.most).toBe(2);
    },
    inBook((book) => delete book.gate.tracks.pods.listing),
  ],
  [
    "the prohibition of a command still refuses",
    async ({ after }) => {
      expect(await after(1, (pass) => pass.intervene({ action: "evict" }))).toMatchObject([
        { by: "keep-pods" },
      ]);
    },
    ["site", "ledger.md", (text) => text.replace("kubectl delete", "kubectl drain")],
  ],
  [
    "the closed ping and the follower's mark outlast a pass",
    async ({ after, book }) => {
      await after(1);
      expect((await book()).pings.closed).toMatchObject([{ message: { key: "disk" } }]);
      expect(isFollowed(await book(), "0123456789abcdef", true)).toBe(true);
    },
    inBook((book) => delete book.follow),
  ],
];

inEachStore((storeOn) => test.each(PROMISES)("%s", (_, check) => check(open(storeOn))));
testLosses(PROMISES, open);
