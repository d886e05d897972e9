import { describe, expect, test } from "vitest";
import { boundedRead, defineRules, linesOf, prune, renderLedger, retire } from "../src/index.ts";
import {
  add,
  archive,
  ban,
  board,
  history,
  hold,
  ledgerOf,
  legal,
  linesIn,
  mechanism,
  NOW,
  offer,
  parse,
  prompt,
  refusal,
  textOf,
} from "./ledgers.ts";

const kinds = { settled: { rederived: false }, live: { rederived: true } };
const fork = ({ text }) => (text.includes("always") ? "settled" : "live");

describe("a consumer's exempt class", () => {
  test.each([{ need: "unsure" }, { need: "no" }, { member: "unsure", need: "yes", kind: "situational" }])(
    "it survives %j",
    (doubt) => {
      expect(add(ledgerOf([]), { ...hold, ...doubt }, legal).line).toMatchObject({
        class: "legal-hold",
        exempt: true,
        forbids: ["delete:m-7"],
      });
    },
  );

  test("it stays out of a prune, and comes before other lines in a bounded read", async () => {
    const { ledger, retired } = add(
      ledgerOf([mechanism, board, hold], legal),
      { ...board, text: "Changed." },
      legal,
    );
    const store = archive();
    await prune(history(retired), store);
    expect(store.days.get("2026-03-04").match(/^- `.*`/gm)).toEqual(["- `board:deploy`"]);
    expect(boundedRead(ledger, NOW, { maxBytes: 380 })).toMatchObject({
      lines: [{ key: "hold" }],
      safeToAct: true,
    });
  });

  test("a reader without the rule set keeps it untouched and binding, and in the wake prompt", () => {
    const { ledger } = add(parse(textOf([hold], legal)), ban);
    expect(renderLedger(ledger)).toBe(textOf([hold, ban], legal));
    expect(linesOf(ledger)).toEqual(linesOf(ledgerOf([hold, ban], legal)));
    expect(retire(ledger, "hold", {}, NOW)._unsafeUnwrapErr().code).toBe("needs-source");
    expect(prompt(ledger)).toContain("Keep the mail. (forbids: delete:m-7; matter: m-7)");
  });

  test("it can opt out of the wake prompt, for every reader", () => {
    const rules = defineRules({
      classes: { "legal-hold": { kind: "standing", exempt: true, inWakePrompt: false } },
    });
    for (const reader of [rules, undefined])
      expect(prompt(parse(textOf([hold], rules), reader))).not.toContain(hold.text);
  });
});

test("composed rule sets keep every class, and one reached twice counts once", () => {
  const reviews = defineRules({
    extends: [legal],
    classes: { review: { kind: "situational", rederive: "gh pr list" } },
  });
  const both = defineRules({ extends: [legal, reviews] });
  expect(
    linesIn(textOf([hold, { class: "review", key: "r", text: "Open." }], both)).map((line) => line.class),
  ).toEqual(["legal-hold", "review"]);
});

test("replaced kinds place doubt by their own fork, and read the same without the rule set", () => {
  const rules = defineRules({ kinds, fork });
  const loose = (key) => ({ key, text: `It is ${key} so.`, need: "yes", rederive: "ls" });
  const ledger = ledgerOf([ban, loose("always"), loose("now")], rules);
  expect(linesOf(ledger).map(({ kind, kindName }) => `${kind} ${kindName}`)).toEqual([
    "standing settled",
    "standing settled",
    "situational live",
  ]);
  expect(linesIn(renderLedger(ledger))).toEqual(linesOf(ledger));
  expect(refusal({ ...loose("x"), kind: "other" }, rules).message).toContain("settled, live");
});

test("a guard refuses even an exempt line, and sends it nowhere", () => {
  const rules = defineRules({
    guards: { secrets: ({ text }) => (text.includes("token") ? "it holds a token" : undefined) },
  });
  expect(refusal({ ...ban, text: "token 1", about: "plan" }, rules)).toMatchObject({
    code: "guard",
    destination: "dropped",
  });
  expect(offer(ban, rules).isOk()).toBe(true);
});

test("a rule set can add a destination", () => {
  const draft = { key: "k", text: "Fix the alert.", about: "backlog" };
  expect(refusal(draft, defineRules({ destinations: { backlog: () => {} } })).destination).toBe("backlog");
  expect(refusal(draft).message).toContain("plan, instrument");
});

const one = (definition, name = "mine") => ({ classes: { [name]: { kind: "standing", ...definition } } });
const twice = (definition) => ({ extends: [defineRules(definition)], ...definition });

test.each([
  ['clashes with "trap"', one({}, "traps")],
  ['clashes with "other"', one({}, "other")],
  ['clashes with "mine"', twice(one({}))],
  ["lower-case words", one({}, "Legal Hold")],
  ["unknown kind", one({ kind: "lasting" })],
  ["exempt and re-derived", one({ kind: "situational", exempt: true })],
  ["exempt and re-derived", one({ exempt: true, rederive: "ls" })],
  ["cannot ride in the wake prompt", one({ inWakePrompt: true })],
  ["cannot forbid", one({ kind: "situational", forbids: () => [] })],
  ["Standard Schema", one({ fields: { matter: "string" } })],
  ["expected a function", one({ recognise: true })],
  ['unknown key "exmpt"', one({ exmpt: true })],
  ["need a `fork`", { kinds }],
  ["chooses between `kinds`", { fork }],
  ["replace the kinds", twice({ kinds, fork })],
  ["guard named", twice({ guards: { a: () => undefined } })],
  ["destination named", twice({ destinations: { a: () => {} } })],
  ["from defineRules", { extends: [{}] }],
])("a wrong definition throws: %s", (words, definition) => {
  expect(() => defineRules(definition)).toThrow(
    expect.objectContaining({ code: "bad-rules", message: expect.stringContaining(words) }),
  );
});
