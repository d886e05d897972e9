import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startWatch } from "../src/index.ts";
import { fileStore } from "../src/node/file-store.ts";
import { started } from "./rig.ts";

const BOOKS = ["bookkeeping.json", "bookkeeping.copy.json"];
const BINARY = Buffer.from(Array.from({ length: 512 }, (_, at) => (at * 167) % 256));

/** A watch on real files that asks for help while its service is down. */
async function onFiles() {
  const dir = fs.mkdtempSync(join(tmpdir(), "watch-damage-"));
  const acted = [];
  const act = (pass) => {
    acted.push(pass.reasons.map(({ event }) => event).join());
    if (pass.board.svc.value === "DOWN")
      pass.ping({ key: "down", ask: "Take over?", evidence: [pass.board.svc] });
  };
  const watch = await started({ act }, { store: fileStore(dir) });
  onTestFinished(async () => {
    await watch.stop();
    fs.rmSync(dir, { recursive: true, force: true });
  });
  const path = (document) => watch.store.locate("svc", document);
  const leave = (document, bytes) =>
    bytes === undefined ? fs.rmSync(path(document)) : fs.writeFileSync(path(document), bytes);
  const bytes = (document) => (fs.existsSync(path(document)) ? fs.readFileSync(path(document)) : undefined);
  const kept = async () =>
    Promise.all(
      (await watch.store.list("svc")).filter((name) => name.startsWith("damaged/")).map(watch.text),
    );
  return Object.assign(watch, { acted, leave, bytes, kept });
}

test.each(["", "not json", '{"format":1}'])(
  "bookkeeping left as %j is kept and reported, and its copy is used",
  async (text) => {
    const watch = await onFiles();
    await watch.become("DOWN");
    await watch.stop();
    const acted = [...watch.acted];
    watch.leave("bookkeeping.json", text);
    expect((await watch.status()).warnings).toEqual([expect.stringContaining("bookkeeping.json is damaged")]);
    await watch.start();
    await watch.clock.advance("5m");
    expect(await watch.kept()).toEqual([text]);
    expect(watch.events("damaged")).toMatchObject([{ document: "bookkeeping.json" }]);
    expect(watch.acted).toEqual(acted);
    expect(watch.sent).toHaveLength(1);
  },
);

test("bookkeeping that is damaged under a running watch is kept, and the watch goes on", async () => {
  const watch = await onFiles();
  for (const document of BOOKS) watch.leave(document, "garbage");
  await watch.become("DOWN");
  expect(await watch.kept()).toEqual(["garbage", "garbage"]);
  expect(watch.acted).toEqual(["start", "change"]);
});

test.each([
  ["emptied", "delivered", ""],
  ["emptied", "undelivered", ""],
  ["deleted", "delivered", undefined],
  ["deleted", "undelivered", undefined],
])(
  "with both copies %s it wakes once as start, and an ask that was %s arrives once",
  async (_, ask, text) => {
    const watch = await onFiles();
    watch.world.sinkDown = ask === "undelivered";
    await watch.become("DOWN");
    await watch.stop();
    const [{ id }] = watch.events("ping");
    for (const document of BOOKS) watch.leave(document, text);
    watch.world.sinkDown = false;
    watch.acted.length = 0;
    await watch.start();
    await watch.clock.advance("10m");
    await watch.restart();
    expect(watch.acted).toEqual(["start"]);
    expect(watch.sent).toMatchObject([{ id, key: "down" }]);
  },
);

test.each([
  ["empty", Buffer.alloc(0)],
  ["binary", BINARY],
  ["missing", undefined],
  ["in a newer format", Buffer.from("<!-- watch-ledger format: 2 -->\n## Standing\n")],
])("a ledger left %s stops all acting and pings once, until it is restored", async (_, damage) => {
  const watch = await onFiles();
  const good = watch.bytes("ledger.md");
  watch.leave("ledger.md", damage);
  await watch.become("DOWN", "90m");
  await watch.restart();
  await watch.clock.advance("5m");
  expect(watch.acted).toEqual(["start"]);
  expect(watch.bytes("ledger.md")).toEqual(damage);
  expect(watch.sent).toMatchObject([
    { key: "watch:ledger-damaged", severity: "critical", body: expect.stringMatching(/restore|upgrade/i) },
  ]);
  expect((await watch.status()).health).toBe("damaged");

  watch.leave("ledger.md", good);
  await watch.clock.advance("2m");
  expect(watch.acted).toEqual(["start", expect.stringContaining("change")]);
  expect((await watch.status()).openPings).toMatchObject([{ key: "down" }]);
  expect((await watch.status()).health).toBe("alive");
});

test("bookkeeping in a newer format is refused and left alone", async () => {
  const watch = await onFiles();
  await watch.stop();
  watch.leave("bookkeeping.json", '{"format":3}');
  expect((await startWatch(watch.runbook, watch.run))._unsafeUnwrapErr().code).toBe("newer-format");
  expect(await watch.text("bookkeeping.json")).toBe('{"format":3}');
});
