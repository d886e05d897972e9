import { expect, test } from "vitest";
import { fromAwsForm } from "./aws-cron.ts";
import { parseCadence, usualInterval } from "./cadence.ts";

test.each([
  ["0 9 * * ? *", "0 9 * * *"],
  ["0/15 8-17 ? * 2-6 *", "*/15 8-17 * * 1-5"],
  ["5/10 9 ? * 1,7 *", "5-59/10 9 * * 0,6"],
  ["0 9 ? * 3#2 *", "0 9 * * 2#2"],
  ["0 9 ? * MON-FRI *", "0 9 * * MON-FRI"],
])("%s in the AWS form means %s", (aws, meant) => {
  expect(fromAwsForm(aws)).toBe(meant);
  expect(parseCadence(meant).isOk()).toBe(true);
});

test.each(["0 9 * * *", "0 9 ? * 1", "0 0 9 * * *", "0 0 9 * * ?", "0 0 9 ? * MON"])(
  "%s is not in the AWS form",
  (cron) => expect(fromAwsForm(cron)).toBeUndefined(),
);

test("the AWS form keeps firing with seconds first, and where it cannot, the error gives the five fields", () => {
  expect(usualInterval(parseCadence("0 9 * * ? *")._unsafeUnwrap())).toBe(3_600_000);
  expect(parseCadence("0 9 ? * MON-FRI *")._unsafeUnwrapErr().message).toContain('"0 9 * * MON-FRI"');
});
