import { expect, test } from "vitest";
import { prometheus } from "./prometheus.ts";

const PAGE = String.raw`# HELP up 0
up 1 1700000000000
up_since 1.5e3
jobs{queue="mail",path="C:\\new \"x\"}\n",} 7
jobs { queue = "sms" } NaN
jobs{queue="push"} +Inf # {trace="a"} 1
bytes 9007199254740993
broken{a="b 1
`;

test.each([
  ["up", {}, 1],
  ["up_since", {}, 1500],
  ["jobs", { path: 'C:\\new "x"}\n' }, 7],
  ["jobs", { queue: "sms", path: "" }, "NaN"],
  ["jobs", { queue: "push" }, "+Inf"],
  ["bytes", {}, "9007199254740993"],
])("%s %j reads as %s", (metric, labels, value) => {
  expect(prometheus(metric, labels)(PAGE)).toBe(value);
});

test("anything but one sample is an error that says what to do", () => {
  expect(() => prometheus("jobs")(PAGE)).toThrow(
    '3 samples of jobs match. Add labels, such as {"queue":"mail"',
  );
  expect(() => prometheus("jobs", { queue: "x" })(PAGE)).toThrow('{"queue":"sms"}');
  expect(() => prometheus("job")(PAGE)).toThrow("no metric job");
  expect(() => prometheus("broken")(PAGE)).toThrow("not a Prometheus sample");
  expect(() => prometheus("up")({})).toThrow("not Prometheus text");
  expect(() => prometheus('up{a="b"}')).toThrow("bare name");
});
