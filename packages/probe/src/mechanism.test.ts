import { expect, test } from "vitest";
import { chooseMechanism } from "./mechanism.ts";

test.each([
  ["change", "watcher"],
  ["change-unseen", "detached-tick"],
  ["line", "stream"],
  ["finish", "until"],
  ["time", "cron"],
  ["unattended", "host"],
])("the need %s gets %s, and rejects the other five", (need, mechanism) => {
  const choice = chooseMechanism(need)._unsafeUnwrap();
  expect(choice.mechanism).toBe(mechanism);
  expect(new Set([choice, ...choice.rejected].map((row) => row.mechanism)).size).toBe(6);
});

test("an unknown need lists the known ones", () => {
  expect(chooseMechanism("soon")._unsafeUnwrapErr().message).toContain("change, change-unseen");
});
