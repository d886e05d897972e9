import { linesOf, orThrow, record, retire } from "@watch/core";
import { expect, test } from "vitest";
import { editLedger, loadLedger, memoryStore, readStatus, triggerWatch } from "../src/index.ts";
import { acting, isDown, START } from "./rig.ts";

const FREEZE = { class: "prohibition", key: "freeze", text: "Restart nothing.", forbids: ["restart"] };

test("a prohibition recorded from outside binds a running watch, and is retired on its source's word", async () => {
  const svc = await acting({
    act: (pass) => isDown(pass) && pass.intervene({ action: "restart" }, () => {}),
  });
  orThrow(await editLedger("svc", (ledger) => record(ledger, FREEZE, START), svc.run));
  await svc.become("DOWN");
  expect(svc.outcomes()).toEqual(["freeze"]);

  const lift = (by) => editLedger("svc", (ledger) => retire(ledger, "freeze", { by }, START), svc.run);
  expect((await lift("someone")).error.code).toBe("needs-source");
  orThrow(await lift("operator"));
  expect(linesOf(orThrow(await loadLedger("svc", svc.run))).map(({ key }) => key)).not.toContain("freeze");
  expect(await svc.text("retired.md")).toContain("Restart nothing.");
});

test("a damaged ledger is an error to an edit, and is left as it is", async () => {
  const store = memoryStore();
  await store.commit("svc", [{ document: "ledger.md", text: "", version: undefined }]);
  const edited = await editLedger("svc", (ledger) => record(ledger, FREEZE, START), { store });
  expect([edited.error.code, (await store.load("svc", "ledger.md")).text]).toEqual(["damaged-ledger", ""]);
});

test.each([
  [readStatus, "unknown-watch"],
  [triggerWatch, "unknown-watch"],
  [loadLedger, "no-ledger"],
])("%o refuses a misspelt name, and creates nothing", async (operation, code) => {
  const store = memoryStore();
  expect((await operation("delpoy", { store })).error.code).toBe(code);
  expect(await store.list()).toEqual([]);
});
