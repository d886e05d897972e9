import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { orThrow } from "@watch/core";
import { expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { loadBookkeeping } from "../src/engine/stored-bookkeeping.ts";
import { memoryStore, moveWatch, tick } from "../src/index.ts";
import { fileStore } from "../src/node.ts";
import { acting, rig } from "./rig.ts";

const page = (version) => `version ${version}\n${'"job": "ok" → \0\n'.repeat(10_000)}end`;
const slotsOf = async (store) => (await store.list("svc")).filter((name) => name.startsWith("texts/"));

async function onFiles() {
  const dir = mkdtempSync(join(tmpdir(), "watch-long-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const passes = [];
  const svc = await rig({ act: (pass) => void passes.push(pass) }, { store: fileStore(dir), state: page(0) });
  const poll = async () => orThrow(await tick(svc.runbook, { ...svc.run, trigger: true }));
  await poll();
  return Object.assign(svc, { passes, poll, path: (name) => svc.store.locate("svc", name) });
}

test("a long state is written once when it changes, and its slots are used again", async () => {
  const store = memoryStore();
  let written = 0;
  const commit = (watch, writes, epoch) => {
    for (const { text } of writes) written += text.length;
    return store.commit(watch, writes, epoch);
  };
  const svc = await acting({}, { store: { ...store, commit }, state: page(0) });
  written = 0;
  for (let version = 1; version <= 10; version++) await svc.become(page(version));
  expect(svc.passes).toHaveLength(11);
  expect(written / (10 * page(0).length)).toBeLessThan(1.2);
  expect((await slotsOf(store)).length).toBeLessThanOrEqual(3);
  expect((await svc.text("bookkeeping.json")).length).toBeLessThan(10_000);
});

test("a successor has the whole of the state that was told, and of a long memo", async () => {
  const memo = z.object({ pages: z.array(z.string()).default([]) });
  const svc = await acting(
    { memo, act: (pass) => void pass.memo.pages.push(page("kept")) },
    { state: page(0) },
  );
  await svc.restart();
  await svc.become(page(1));
  expect(svc.passes.at(-1).changes.svc).toMatchObject({ from: page(0), to: page(1) });
  expect(svc.passes.at(-1).memo.pages).toEqual([page("kept"), page("kept")]);
});

test("once no state is long, the bookkeeping is in format 1 again", async () => {
  const svc = await acting({}, { state: page(0) });
  const format = async () => JSON.parse(await svc.text("bookkeeping.json")).format;
  expect(await format()).toBe(2);
  await svc.become("short");
  await svc.become("shorter");
  expect(await format()).toBe(1);
});

test("a reader that is overtaken by commits reads again, and reports no damage", async () => {
  const svc = await acting({}, { state: page(0) });
  let overtaken = false;
  const load = async (watch, document) => {
    if (document.startsWith("texts/") && !overtaken) {
      overtaken = true;
      for (let version = 1; version <= 5; version++) await svc.become(page(version));
    }
    return svc.store.load(watch, document);
  };
  const { book, damaged } = await loadBookkeeping({ ...svc.store, load }, "svc");
  expect(damaged).toEqual([]);
  expect(JSON.stringify(book.gate)).toContain("version 5");
});

test.each([
  ["cut short", (path) => writeFileSync(path, readFileSync(path).subarray(0, 1000)), ["texts/0.txt"]],
  ["deleted", (path) => rmSync(path), []],
])("a text that is %s is read from its copy, and stored afresh", async (_, harm, reported) => {
  const svc = await onFiles();
  harm(svc.path("texts/0.txt"));
  await svc.poll();
  expect(svc.events("damaged").map(({ document }) => document)).toEqual(reported);
  rmSync(svc.path("texts/0.copy.txt"));
  svc.world.state = page(1);
  await svc.poll();
  expect(svc.passes.at(-1).changes.svc).toMatchObject({ from: page(0), to: page(1) });
});

test("a text that is lost with its copy is damage to the bookkeeping, which is kept and reported", async () => {
  const svc = await onFiles();
  for (const name of ["texts/0.txt", "texts/0.copy.txt"]) rmSync(svc.path(name));
  expect((await svc.status()).health).toBe("damaged");
  await svc.poll();
  expect(svc.events("damaged")[0].reason).toMatch(/texts\/0\.txt of svc .* It is kept as damaged\//);
  expect(svc.passes.at(-1).board.svc.value).toBe(page(0));
});

test("a long state moves to another store, and back", async () => {
  const svc = await onFiles();
  const other = memoryStore();
  orThrow(await moveWatch("svc", { from: svc.store, to: other }));
  svc.world.state = page(1);
  orThrow(await tick(svc.runbook, { ...svc.run, store: other, trigger: true }));
  orThrow(await moveWatch("svc", { from: other, to: svc.store }));
  svc.world.state = page(2);
  await svc.poll();
  expect(svc.passes.slice(1).map(({ changes }) => changes.svc.from)).toEqual([page(0), page(1)]);
});
