import { linesOf } from "@watch/core";
import { ok } from "neverthrow";
import { expect, test } from "vitest";
import { beginPass, editLedger, intervene, loadLedger } from "../src/index.ts";
import { acting } from "./rig.ts";

const ban = { class: "prohibition", key: "no-rollback", text: "Never.", forbids: ["rollback"] };
const blunt = (lines) => {
  for (const line of lines) line?.forbids?.splice(0);
};
const bluntInPlace = (ledger) =>
  blunt(ledger.sections.flatMap(({ blocks }) => blocks.map(({ line }) => line)));

test.each([
  ["loadLedger", async ({ run }) => bluntInPlace((await loadLedger("svc", run))._unsafeUnwrap())],
  ["linesOf", async ({ run }) => blunt(linesOf((await loadLedger("svc", run))._unsafeUnwrap()))],
  [
    "editLedger",
    ({ run }) =>
      editLedger("svc", (ledger) => ok({ ledger, retired: [] }).andTee(() => bluntInPlace(ledger)), run),
  ],
  ["beginPass", async ({ runbook, run }) => blunt((await beginPass(runbook, run))._unsafeUnwrap().standing)],
])("changing what %s gave does not change the guard", async (_, change) => {
  const svc = await acting({ standing: [ban] });
  await change(svc);
  const result = await intervene(svc.runbook, { action: "rollback" }, () => "ran", svc.run);
  expect(result._unsafeUnwrap()).toMatchObject({ outcome: "refused" });
});

test("changing what a pass was given does not change the guard", async () => {
  const svc = await acting({
    standing: [ban],
    async act(pass) {
      blunt([pass.record({ ...ban, key: "no-restart", forbids: ["restart"] })._unsafeUnwrap().line]);
      blunt(pass.lines());
      for (const action of ["rollback", "restart"]) await pass.intervene({ action }, () => "ran");
    },
  });
  await svc.become("DOWN");
  expect(svc.outcomes().slice(0, 2)).toEqual(["no-rollback", "no-restart"]);
});
