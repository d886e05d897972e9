import { expect, test } from "vitest";
import { chooseMechanism } from "./mechanism.ts";

test("each mechanism comes with its own reason, and a rejection gives the need's objection where it has one", () => {
  const [change, finish] = ["change", "finish"].map((need) => chooseMechanism(need)._unsafeUnwrap());
  expect(change.reason).toContain("only a change wakes");
  expect(new Set([change, ...change.rejected].map(({ reason }) => reason)).size).toBe(6);
  expect(finish.rejected).toContainEqual({
    mechanism: "watcher",
    reason: expect.stringContaining("after the work is finished"),
  });
});
