import { forbiddenBy, orThrow, parseLedger, record, renderLedger, retire, wakePrompt } from "@watch/core";
import { expect, test } from "vitest";
import { deployOf, rules } from "./rules.ts";
import { yearEnd } from "./year-end.ts";

const hold = {
  class: "hold",
  key: "audit",
  text: "Do not ship v3.",
  fields: { version: "v3", ticket: "SEC-12" },
};

test.each([
  ["v2", "production", "year-end"],
  ["v3", "staging", "audit"],
  ["v2", "staging", undefined],
])("%s to %s is forbidden by %s", (version, environment, key) => {
  const { ledger } = orThrow(record(yearEnd, hold, 0, rules));
  expect(forbiddenBy(ledger, deployOf(version, environment))?.key).toBe(key);
});

test("only its source lifts a freeze", () => {
  expect(retire(yearEnd, "year-end", { by: "agent" }, 0, rules).isErr()).toBe(true);
  const { ledger } = orThrow(retire(yearEnd, "year-end", { by: "release-manager" }, 0, rules));
  expect(forbiddenBy(ledger, deployOf("v2", "production"))).toBeUndefined();
});

test("a reader without the rule set still obeys the freeze", () => {
  const ledger = orThrow(parseLedger(renderLedger(yearEnd)));
  expect(forbiddenBy(ledger, deployOf("v2", "production"))?.key).toBe("year-end");
  expect(wakePrompt(ledger, { path: "ledger.md" })).toContain("[year-end]");
});

test("the composed set checks fields, and keeps the other set's guard", () => {
  const refusal = (line) => record(yearEnd, line, 0, rules)._unsafeUnwrapErr();
  expect(refusal({ ...hold, fields: { version: "v3", ticket: "soon" } }).message).toContain("ticket");
  expect(refusal({ class: "trap", key: "leak", text: "v3 has CVE-0000-0000." }).code).toBe("guard");
});

test("a hold typed by hand forbids what its fields say", () => {
  const typed = "- Do not ship v3.\n  - version: v3\n  - ticket: SEC-12\n";
  const text = renderLedger(yearEnd).replace(/<!-- class: hold.*\n/, `$&${typed}`);
  expect(forbiddenBy(orThrow(parseLedger(text, rules)), deployOf("v3", "staging"))?.class).toBe("hold");
});
