import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as z from "zod/mini";
import { boundedRead, defineRules, forbiddenBy, linesOf, lintLedger, renderLedger } from "../src/index.ts";
import { checkPattern } from "../src/internal.ts";
import { findLine } from "../src/ledger/ledger.ts";
import { writeLine } from "../src/markdown/write-line.ts";
import {
  add,
  ban,
  hostile,
  ledgerOf,
  linesIn,
  mechanism,
  NOW,
  parse,
  pass,
  prompt,
  refusal,
  runs,
  textOf,
  trap,
} from "./ledgers.ts";

const typed = (rows, heading = "Prohibitions") => `## Standing\n### ${heading}\n- \`a\` Do not.\n${rows}\n`;
const codes = (text, options?) => lintLedger(parse(text), NOW, options).map(({ code }) => code);
const commandsIn = (text) => linesIn(text).flatMap((line) => line.commands ?? []);
const terms = { commands: ["rm data", "kubectl delete"], unless: "approved" };

describe("commands and unless", () => {
  test("any good pattern comes back as written, beside fields of the same names", () => {
    const pattern = fc
      .oneof(
        hostile.map((text) => `psql '${text.replaceAll("'", "")}'`),
        hostile.map((text) => `rm ${text}`),
      )
      .filter((text) => checkPattern(text).isOk());
    const value = fc.oneof(hostile, fc.constantFrom("approved", "rm data", "`rm data`", ["a"], 3));
    const drafts = fc.record(
      {
        commands: fc.array(pattern, { maxLength: 3 }),
        unless: fc.constant("approved"),
        fields: fc.record({ commands: value, unless: value }, { requiredKeys: [] }),
      },
      { requiredKeys: [] },
    );
    fc.assert(
      fc.property(fc.constantFrom(ban, trap, mechanism), drafts, (base, draft) => {
        const ledger = ledgerOf([{ ...base, ...draft }]);
        expect(linesIn(renderLedger(ledger))).toEqual(linesOf(ledger));
      }),
      runs(400),
    );
  });

  test.each([
    "rm data, kubectl delete",
    "`rm data`, `kubectl delete`",
    "`rm data` or `kubectl delete`.",
    '"rm data", "kubectl delete"',
    "'rm data'; 'kubectl delete'",
    "“rm data”, and “kubectl delete”",
    '["rm data", "kubectl delete"]',
    "rm `data`, kubectl delete. <!-- why -->",
    "rm data\n  - commands: kubectl delete",
    "\n    - rm data\n    - `kubectl delete`",
  ])("commands: %j is two patterns, and stays so when it is rewritten", (list) => {
    const text = typed(`  - commands: ${list}\n  - Unless: Approved.`);
    const [line] = linesIn(text);
    expect(line).toMatchObject(terms);
    expect(codes(text)).toEqual([]);
    expect(linesIn(`## Standing\n### Prohibitions\n${writeLine(line)}`)).toEqual([line]);
  });

  test.each([
    ["`cut -d, -f1`, git add .", ["cut -d, -f1", "git add ."]],
    ['psql "drop a, b", rm *.db', ['psql "drop a, b"', "rm *.db"]],
  ])("commands: %s keeps the punctuation that is part of a pattern", (list, patterns) => {
    expect(commandsIn(typed(`  - commands: ${list}`))).toEqual(patterns);
  });

  test("the wake prompt and a bounded read show each once", () => {
    const byHand = parse(typed("  - commands: rm data, kubectl delete\n  - unless: approved"));
    for (const ledger of [ledgerOf([{ ...ban, ...terms }]), byHand]) {
      expect(prompt(ledger)).toContain("(commands: rm data, kubectl delete; unless: approved)");
      expect(boundedRead(ledger, NOW).text.match(/rm data|approved/g)).toEqual(["rm data", "approved"]);
    }
  });

  test("a bad pattern is refused when it is written, and reported when it is typed", () => {
    expect(refusal({ ...ban, commands: ["rm a | tee b"] }).code).toBe("bad-pattern");
    expect(codes(typed("  - commands: rm a | tee b"))).toEqual(["bad-pattern"]);
  });

  test.each(["command: rm data", "cmds: rm data", "commands:", "unles: approved", "unless: aproved"])(
    "lint reports %j, which does nothing",
    (row) => expect(codes(typed(`  - ${row}`))).toEqual(["misspelt-field"]),
  );
});

describe("a program's own fields of those names", () => {
  test.each([ban, trap, mechanism])("forbid nothing on a $class", (base) => {
    const fields = { commands: "kubectl get pods", unless: "approved" };
    const text = textOf([{ ...base, fields }]);
    const [line] = linesIn(text);
    expect([line.fields, line.commands, line.unless]).toEqual([fields, undefined, undefined]);
    expect(codes(text)).toEqual([]);
  });

  test.each([
    ["Mechanisms", "commands: `kubectl get pods`", { commands: "`kubectl get pods`" }, undefined],
    ["Prohibitions", 'commands: \\["a","b"]', { commands: ["a", "b"] }, undefined],
    ["Prohibitions", "unless: it is Friday", { unless: "it is Friday" }, undefined],
    ["Prohibitions", "commands: rm data", { commands: "rm data" }, ["rm data"]],
  ])("are still read from a stored ledger: %s, %s", (heading, row, fields, commands) => {
    const [line] = linesIn(typed(`  - ${row}`, heading));
    expect([line.fields, line.commands, line.unless]).toEqual([fields, commands, undefined]);
  });

  test("are a class's to declare", () => {
    const fields = z.object({ commands: z.string() });
    const rules = defineRules({ classes: { drill: { kind: "standing", exempt: true, fields } } });
    const draft = { class: "drill", key: "d", text: "Fail over.", fields: { commands: "pg promote" } };
    expect(linesIn(textOf([{ ...draft, commands: ["rm data"] }], rules), rules)).toMatchObject([
      { fields: { commands: "pg promote" }, commands: ["rm data"] },
    ]);
  });

  test("leave a pass record a record", () => {
    const text = textOf([{ ...pass, fields: { ...pass.fields, commands: "kubectl delete" } }]);
    expect(linesIn(text)).toMatchObject([{ kind: "record", fields: { commands: "kubectl delete" } }]);
  });
});

describe("a prohibition typed out of place or out of shape", () => {
  const shapes = [
    "- `a` Do not.\n  - FIELD: VALUE",
    "- Do not.\n  - FIELD:\n    - other\n    - VALUE",
    "- Do not.\n  FIELD: VALUE",
    "- Do not.\n  FIELD:\n    - VALUE",
    "- Do not.\n  - FIELD: VALUE\n    unless: approved",
    "Do not.\n  - FIELD: VALUE",
    "Do not.\nFIELD: VALUE",
    "  - FIELD: VALUE",
  ];
  const places = {
    "under Prohibitions": (rows) => textOf([]).replace("### Prohibitions\n", `$&${rows}\n`),
    "at the end": (rows) => textOf([]) + rows,
    "after a pass record": (rows) => textOf([pass]) + rows,
    "under Board": (rows) => textOf([]).replace("### Board\n", `$&${rows}\n`),
    "under a heading of its own": (rows) => `${textOf([])}\n## Notes\n${rows}\n`,
  };

  test.each(Object.keys(places).flatMap((place) => shapes.map((shape) => [shape, place])))(
    "%j binds %s, and still does after other writes",
    (shape, place) => {
      const [forbids, commands] = [
        ["forbids", "rollback"],
        ["commands", "rm data"],
      ].map(([field, value]) => {
        const text = places[place](shape.replace("FIELD", field).replace("VALUE", value));
        expect(renderLedger(parse(text))).toBe(text);
        if (place !== "under Prohibitions") expect(codes(text)).toContain("unclassed");
        const again = { ...pass, fields: { did: "Waited.", meant: "Nothing." } };
        return renderLedger(add(add(parse(text), again).ledger, ban).ledger);
      });
      expect(forbiddenBy(parse(forbids), { action: "rollback" })).toMatchObject({ exempt: true });
      expect(commandsIn(commands)).toContain("rm data");
      expect(findLine(parse(forbids), "pass:stall").kind).toBe("record");
    },
  );

  test("a list under a forbids with no bullet binds", () => {
    const ledger = parse(`${textOf([])}forbids:\n- deploy\n- rollback\n`);
    expect(forbiddenBy(ledger, { action: "rollback" })).toBeDefined();
  });

  test("an example in a code fence, and a note of useful commands, bind nothing", () => {
    const notes = "## Notes\n```\n- forbids: rollback\n```\nCommands:\n- kubectl get pods\n";
    expect(linesIn(textOf([]) + notes)).toEqual([]);
  });
});

test.each([
  ["Roll-Back", []],
  ["api", []],
  ["rollback:api", []],
  ["restart db", ["unknown-action"]],
  ["roll*", []],
  ["tool:WebFetch", []],
  ["rollbacks", ["unknown-action"]],
  ["rollback:db", ["unknown-action"]],
])("among declared actions, lint finds in forbids: %s the faults %j", (name, faults) => {
  const text = typed(`  - forbids: ${name}`);
  expect(codes(text, { actions: { rollback: { subjects: ["api"] }, restart: {} } })).toEqual(faults);
  expect(codes(text, { actions: {} })).toEqual([]);
});

test("changing a line that was handed out does not change its ledger", () => {
  const { ledger, line } = add(ledgerOf([]), { ...ban, forbids: ["rollback"] });
  for (const given of [
    line,
    linesOf(ledger)[0],
    findLine(ledger, ban.key),
    boundedRead(ledger, NOW).lines[0],
  ])
    given.forbids.length = 0;
  expect(forbiddenBy(ledger, { action: "rollback" })).toBeDefined();
});
