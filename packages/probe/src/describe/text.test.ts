import fc from "fast-check";
import { expect, test } from "vitest";
import { wakeText } from "./text.ts";

const at = "2026-08-09T18:12:00Z";

test.each([
  [{ from: "BUILDING", to: "ERROR", added: ["ERROR"], removed: ["BUILDING"] }, "BUILDING → ERROR"],
  [{ from: "a\nb", to: "a\nc", added: ["c"], removed: ["b"], more: 3 }, "+ c | - b (+3 more)"],
  [{ from: "up", to: "up", note: "exit code 0 → 1" }, "up [exit code 0 → 1]"],
  [{ from: "up", to: null, error: "timed out" }, "cannot measure: timed out"],
  [{ from: null, to: "", added: ["item"], note: "measurable again" }, "+ item [measurable again]"],
  [{ from: "", to: null, added: ["item"], error: "gone" }, "cannot measure: gone; + item"],
])("%j reads as %s", (change, text) => {
  const changes = [{ check: "deploy", added: [], removed: [], ...change }];
  expect(wakeText({ event: "change", watch: "deploy", at, changes })).toBe(`CHANGE deploy: ${text} (${at})`);
});

test("a retry of a final wake gives its reason, id and attempt", () => {
  expect(wakeText({ event: "done", watch: "ci", at, reason: "stop-when held", id: "w7", attempt: 2 })).toBe(
    `DONE ci: stop-when held (${at}, wake w7, attempt 2)`,
  );
});

test("any wake is one inert line of at most 500 characters that keeps its event and QUIET", () => {
  const unit = fc.constantFrom(..."a \n\r\t\0\u001b\u0085\u2028\u202e😀", "\ud800", "word ".repeat(40));
  const text = fc.string({ unit });
  const maybe = (value) => fc.option(value, { nil: undefined });
  const change = fc.record({
    ...{ check: text, from: fc.option(text), to: fc.option(text), error: text, note: maybe(text) },
    ...{ added: fc.array(text), removed: fc.array(text), more: fc.nat() },
  });
  const wake = fc.record({
    event: fc.constantFrom("change", "done", "follow-up"),
    ...{ watch: text, id: maybe(text), reason: maybe(text), attempt: fc.nat() },
    ...{ at: fc.constant(at), quietUntil: maybe(fc.constant(at)), changes: fc.array(change) },
  });
  const holds = fc.property(wake, (facts) => {
    const line = wakeText(facts);
    expect(line.length).toBeLessThanOrEqual(500);
    expect(line).not.toMatch(/[\p{Cc}\p{Cs}\u2028\u202e]/u);
    expect(line.split(" ")[0]).toBe(facts.event.toUpperCase());
    expect(line.endsWith(`QUIET until ${at}`)).toBe(facts.quietUntil !== undefined);
  });
  fc.assert(holds, { seed: 3, numRuns: 300 });
});
