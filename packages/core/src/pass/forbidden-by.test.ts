import { expect, test } from "vitest";
import { createLedger, forbiddenBy, record } from "../index.ts";

const { ledger } = record(
  createLedger("deploy"),
  {
    class: "prohibition",
    key: "no-rollback",
    text: "Do not roll back.",
    while: "migrating",
    forbids: ["rollback"],
  },
  0,
)._unsafeUnwrap();

test.each([
  ["rollback", { migrating: true }, "no-rollback"],
  ["rollback", undefined, "no-rollback"],
  ["rollback", { migrating: false }, undefined],
  ["restart", { migrating: true }, undefined],
])("%s under %j is forbidden by %s", (action, conditions, key) => {
  expect(forbiddenBy(ledger, { action }, conditions)?.key).toBe(key);
});
