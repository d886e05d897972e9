import { expect, test } from "vitest";
import { poll } from "../probe.ts";
import { command } from "./command.ts";

test.each([
  [125, true],
  [126, false],
  [127, false],
  [128, true],
  [129, false],
  [141, true],
  [255, false],
])("a command that exits with %i is a reading: %s", async (exit, measured) => {
  const expected = measured ? { exit } : { error: expect.stringContaining("why") };
  expect(await poll(command(`echo why >&2; exit ${exit}`))).toMatchObject({ measured, ...expected });
});

test("a command has half a minute unless it is given a timeout", () => {
  expect(command("true").timeout).toBe(30_000);
});
