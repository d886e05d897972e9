import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { eventually } from "../../repo-checks/test/eventually.ts";
import { fileStore } from "../src/node/file-store.ts";
import { acting } from "./rig.ts";

const standing = [{ class: "prohibition", key: "no-rollback", text: "Never.", forbids: ["rollback"] }];

async function onFiles() {
  const dir = fs.mkdtempSync(join(tmpdir(), "watch-deleted-"));
  const svc = await acting({ standing }, { store: fileStore(dir) });
  onTestFinished(async () => {
    await svc.stop();
    fs.rmSync(dir, { recursive: true, force: true });
  });
  return Object.assign(svc, { dir });
}

test.each([
  ["its own folder is deleted", (dir) => fs.rmSync(join(dir, ".kit/watch/svc"), { recursive: true })],
  ["the store is moved away", (dir) => fs.renameSync(join(dir, ".kit"), join(dir, "old"))],
])("an idle watch is put back when %s, and wakes for nothing", async (_, remove) => {
  const svc = await onFiles();
  await svc.become("DOWN");
  const [acts, lines] = [svc.acts(), await svc.lines()];
  remove(svc.dir);
  await eventually(() => expect(svc.sent).toMatchObject([{ key: "watch:store-deleted" }]));
  expect(await svc.lines()).toEqual(lines);
  await svc.clock.advance("3m");
  expect([svc.acts(), svc.errors, svc.sent.length]).toEqual([acts, [], 1]);
});

test("a watch that is stopped at once still puts its files back", async () => {
  const svc = await onFiles();
  const text = await svc.text("ledger.md");
  await svc.restart();
  fs.rmSync(join(svc.dir, ".kit"), { recursive: true });
  await svc.stop();
  expect(await svc.text("ledger.md")).toBe(text);
});
