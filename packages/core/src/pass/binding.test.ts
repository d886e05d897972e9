import fc from "fast-check";
import { expect, test } from "vitest";
import { createLedger, forbiddenBy, lintLedger, parseLedger, record } from "../index.ts";
import { prohibitionsAgainst } from "./binding.ts";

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

const typed = (rows) => parseLedger(`## Standing\n### Prohibitions\n${rows}\n`)._unsafeUnwrap();

test.each([
  '"rollback"',
  "rollback.",
  "[deploy, rollback]",
  '["rollback"]',
  "deploy; rollback",
  "rollback <!-- why -->",
])("forbids: %s refuses a rollback, and nothing else", (list) => {
  const edited = typed(`- \`a\` Do not.\n  - forbids: ${list}`);
  expect(["rollback", "restart"].map((action) => forbiddenBy(edited, { action })?.key)).toEqual([
    "a",
    undefined,
  ]);
});

test.each(["", " ", "<!-- why -->\n  ", "roll back.\n  ", "---\n  ", "#### Why\n  "])(
  "a forbids that %j parts from its line still refuses, and lint says so",
  (between) => {
    const edited = typed(`- \`a\` Do not\n${between}- forbids: rollback`);
    expect(forbiddenBy(edited, { action: "rollback" })).toBeDefined();
    expect(JSON.stringify(lintLedger(edited, 0))).toContain("belongs to no line");
  },
);

test.each(["forbids", "-forbids"])("lint reports a %s that lacks its bullet", (name) => {
  expect(lintLedger(typed(`- \`a\` Do not.\n  ${name}: rollback`), 0)).toMatchObject([
    { message: expect.stringContaining("has no bullet") },
  ]);
});

test("a note that starts with a hashtag does not unbind the lines below it", () => {
  const edited = typed("#general asked for these\n- `a` Do not.\n  - forbids: rollback");
  expect(forbiddenBy(edited, { action: "rollback" })).toMatchObject({ key: "a", class: "prohibition" });
});

const forbids = (pattern, intended) =>
  prohibitionsAgainst([{ kind: "standing", forbids: [pattern] }], intended).length > 0;

const SPELLINGS = ["rollback", "rollBack", "Roll-back", "roll_back", "ROLL BACK", "roll - back"];

test.each([...SPELLINGS, "roll-*", "*_back"])(
  "%s forbids every spelling, as an action or a subject",
  (pattern) => {
    for (const name of SPELLINGS) {
      expect(forbids(pattern, { action: name }), name).toBe(true);
      expect(forbids(pattern, { action: "run", subject: name }), name).toBe(true);
    }
  },
);

test.each([
  ["v1-2", "v12"],
  ["db-1", "db1"],
  ["db-*", "db"],
  ["db-*", "db1"],
  ["rollback", "rollbacks"],
])("%s does not forbid %s", (pattern, action) => expect(forbids(pattern, { action })).toBe(false));

test("a wildcard matches what the same regular expression does", () => {
  const word = fc.string({ unit: fc.constantFrom(..."ab*"), maxLength: 6 });
  const agrees = fc.property(word, word, (pattern, action) => {
    const expected = new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(action);
    expect(forbids(pattern, { action })).toBe(expected);
  });
  fc.assert(agrees, { seed: 1, numRuns: 1000 });
});

test("a forbids typed as code, which reads as a key, still refuses", () => {
  expect(forbiddenBy(typed("- `a` Do not.\n  - `forbids:` rollback"), { action: "rollback" })).toBeDefined();
});
