import { command } from "@watch/probe/node";
import { expect, test, vi } from "vitest";
import { defineWatch, memoryStore, tick } from "../src/index.ts";
import { BOOKKEEPING } from "../src/model/names.ts";

test("a watch runs select a second time only while its gate is the first release's", async () => {
  const select = vi.fn((text) => text);
  const runbook = defineWatch({
    name: "svc",
    checks: { out: command("printf '10%%\\r90%%\\n'", { select }) },
  });
  const store = memoryStore();
  const selects = async () => {
    select.mockClear();
    (await tick(runbook, { store, trigger: true }))._unsafeUnwrap();
    return select.mock.calls.length;
  };
  await selects();
  expect(await selects()).toBe(1);

  const { text, version } = await store.load("svc", BOOKKEEPING);
  const book = JSON.parse(text);
  delete book.gate.edition;
  await store.commit("svc", [{ document: BOOKKEEPING, text: JSON.stringify(book), version }]);
  expect([await selects(), await selects()]).toEqual([2, 1]);
});
