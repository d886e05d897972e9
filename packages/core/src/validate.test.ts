import { expect, test } from "vitest";
import * as z from "zod/mini";
import { positiveDurationSchema } from "./duration.ts";
import { functionSchema, validate, validateStandard } from "./validate.ts";

const schema = z.strictObject({ every: positiveDurationSchema, act: z.optional(functionSchema()) });
const check = (value) => validate(schema, value, "bad-runbook", "runbook");

test("gives the parsed value", () => {
  expect(check({ every: "2s" })._unsafeUnwrap()).toEqual({ every: 2000 });
});

test.each([
  [{ every: "0s" }, "runbook: every: must be longer than zero"],
  [{ every: 5 }, "runbook: every: expected a duration with its unit"],
  [{ every: "1s", act: 1 }, "runbook: act: expected a function."],
  [{ every: "1s", evry: 1 }, 'runbook: unknown key "evry". Use one of: every, act.'],
  [undefined, "runbook: is missing. Add it."],
])("%j is refused with the place and the fix", (value, message) => {
  const error = check(value)._unsafeUnwrapErr();
  expect([error.code, error.message]).toEqual(["bad-runbook", expect.stringContaining(message)]);
});

test("any synchronous Standard Schema will do", () => {
  const run = (validate) => validateStandard({ "~standard": { validate } }, 1, "bad-memo", "memo");
  expect(run((value) => ({ value }))._unsafeUnwrap()).toBe(1);
  const issues = [{ message: "too small", path: [{ key: "a" }, 0] }];
  expect(run(() => ({ issues }))._unsafeUnwrapErr().message).toBe("memo: a.0: too small.");
  expect(run(async (value) => ({ value }))._unsafeUnwrapErr().message).toContain("asynchronous");
});
