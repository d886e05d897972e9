import { beforeAll, describe, expect, test } from "vitest";
import { createProgram } from "../../cli/src/main.ts";
import { blocksOf, jsonFaults, kindFaults, linkFaults, pages, root, typeFaults } from "./docs.ts";
import { callsIn, commandFaults, inlineFaults } from "./docs-commands.ts";

const PLANTED = "docs/planted.md";
const fenced = (kind, ...blocks) => ({
  [PLANTED]: blocks.map((code) => `\`\`\`${kind}\n${code}\n\`\`\`\n`).join(""),
});

describe("ts blocks", () => {
  let faults;
  beforeAll(() => {
    const planted = fenced(
      "ts",
      'import { simulated } from "@watch/testing";',
      "export const loose = (value) => value;",
      'import { quote } from "@watch/core/internal";',
      "const open = (1;",
    );
    faults = typeFaults({ ...pages, ...planted }, root);
  }, 300_000);

  test("each compiles against the public entry points", () => {
    expect(blocksOf(pages, "ts")).not.toEqual([]);
    expect(faults.filter((fault) => !fault.startsWith(PLANTED))).toEqual([]);
  });

  test("a missing export, a loose type, an internal import and bad syntax are found", () => {
    expect(faults.filter((fault) => fault.startsWith(PLANTED))).toEqual(
      [/:2: .*simulated/, /:5: .*implicitly/, /not a public entry point/, /'\)' expected/].map((fault) =>
        expect.stringMatching(fault),
      ),
    );
  });
});

test("each json block parses", () => {
  expect(jsonFaults(pages)).toEqual([]);
  expect(jsonFaults(fenced("json", "{}", '{ "a": 1, }'))).toEqual([expect.stringContaining(`${PLANTED}:4`)]);
});

test("each watchctl line has a real command and real flags", async () => {
  expect(blocksOf(pages, "sh").flatMap(({ code }) => callsIn(code))).not.toEqual([]);
  expect(commandFaults(pages, await createProgram())).toEqual([]);
});

test.each([
  ["npx watchctl amr deploy", ["watchctl has no command amr"]],
  ["watchctl ledger shwo deploy", ["ledger has no command shwo"]],
  ["cd app && watchctl arm deploy \\\n  --evry 2m", ["arm has no flag --evry"]],
  ["watchctl arm deploy --every", ["--every needs a value"]],
  ["watchctl arm deploy --probe 'ls --all | wc' --json | jq --raw-output . # --note", []],
  ["watchctl intervene deploy --action undo -- ./undo --hard", []],
])("the line %j has the faults %j", async (line, faults) => {
  expect(commandFaults(fenced("sh", line), await createProgram())).toEqual(
    faults.map((fault) => `${PLANTED}:1: ${fault}`),
  );
});

test("each watchctl in a sentence has a real command and real flags", async () => {
  const program = await createProgram();
  expect(inlineFaults(pages, program)).toEqual([]);
  const planted = "Use `watchctl`, `watchctl arm --every`, `watchctl amr` or `npx watchctl run\n[--onse]`.";
  expect(inlineFaults({ [PLANTED]: planted }, program)).toEqual([
    expect.stringContaining("watchctl has no command amr"),
    expect.stringContaining("run has no flag --onse"),
  ]);
});

test("each relative link resolves", () => {
  expect(linkFaults(pages, root)).toEqual([]);
  const planted = { [PLANTED]: "# The top\n[a](../LICENSE) [b](#the-top) [c](gone.md) [d](#gone)" };
  expect(linkFaults(planted, root)).toEqual([
    `${PLANTED}: gone.md leads nowhere`,
    `${PLANTED}: #gone leads nowhere`,
  ]);
});

test("no block escapes the checks by being of another kind", () => {
  expect(kindFaults(pages)).toEqual([]);
  for (const kind of ["", "typescript", "bash"]) expect(kindFaults(fenced(kind, "x"))).toHaveLength(1);
});
