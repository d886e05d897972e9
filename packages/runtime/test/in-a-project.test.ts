import { existsSync, readFileSync } from "node:fs";
import { command } from "@watch/probe/node";
import { expect, test } from "vitest";
import { tempFolder } from "../../probe/test/folder.ts";
import { defineWatch } from "../src/index.ts";
import { tick } from "../src/node.ts";

const LEDGER = ".kit/watch/svc/ledger.md";

/** Runs a watch's first pass in `folder`, on a ledger typed there, and gives what `act` was given. */
async function firstPass(folder, ledger, definition = {}) {
  folder.write(LEDGER, ledger);
  const passes = [];
  const runbook = defineWatch({
    name: "svc",
    checks: { svc: () => "UP" },
    act: (pass) => passes.push(pass),
    ...definition,
  });
  (await tick(runbook, { dir: folder.dir }))._unsafeUnwrap();
  return passes[0];
}

test.each([
  ["exit 0", [true, true]],
  ["exit 1", [false, false]],
  ["exit 2", [true, false]],
  ["missing-tool", [true, false]],
])("under the condition `%s`, whether a prohibition and a directive bind is %j", async (script, expected) => {
  const ledger =
    "## Standing\n### Prohibitions\n- Do not restart.\n  - while: busy\n### Directives\n- Drain first.\n  - while: busy\n";
  const pass = await firstPass(tempFolder(), ledger, { conditions: { busy: command(script) } });
  expect(["prohibition", "directive"].map((name) => pass.lines(name)[0].binds)).toEqual(expected);
});

test("a pass runs no command that only the ledger names", async () => {
  const folder = tempFolder();
  const touch = `touch ${folder.at("ran")}`;
  const pass = await firstPass(
    folder,
    `## Standing\n### Prohibitions\n- Do not restart.\n  - while: ${touch}\n` +
      `## Situational\n### Board\n- \`board:svc\` svc is UP.\n  - evidence: 2020-01-01\n  - re-derive: \`${touch}\`\n`,
  );
  expect(pass.lines("prohibition")).toMatchObject([{ while: touch, binds: true }]);
  expect(existsSync(folder.at("ran"))).toBe(false);
});

test("a cited document is read only if it lies inside the project", async () => {
  const folder = tempFolder();
  const project = { dir: folder.at("app"), write: (name, text) => folder.write(`app/${name}`, text) };
  for (const path of ["plan.md", "app/plan.md"]) folder.write(path, "The freeze is over.");
  folder.link("app/link.md", "../plan.md");
  const bullets = ["plan.md", "../plan.md", folder.at("plan.md"), "link.md"].map(
    (path, n) => `- \`p${n}\` Do not deploy.\n  - cites: ${path} (xxh64 0123456789abcdef)\n`,
  );
  const pass = await firstPass(project, `## Standing\n### Prohibitions\n${bullets.join("")}`);
  const outside = {
    binds: true,
    outrankedBy: { text: null, error: expect.stringContaining("outside the project") },
  };
  expect(pass.lines("prohibition")).toMatchObject([
    { outrankedBy: { text: "The freeze is over." } },
    outside,
    outside,
    outside,
  ]);
});

test("a tick command runs only for the wakes within the budget, and what it prints is logged", async () => {
  const { dir, at } = tempFolder();
  let state = 0;
  const runbook = defineWatch({
    name: "svc",
    checks: { svc: () => state++ },
    bounds: { budget: 1 },
    tickCmd: "echo handled",
  });
  for (const _ of ["baseline", "change", "held"])
    (await tick(runbook, { dir, trigger: true }))._unsafeUnwrap();
  expect(state).toBeGreaterThanOrEqual(3);
  expect(JSON.parse(readFileSync(at(".kit/watch/svc/tick.jsonl"), "utf8"))).toMatchObject({
    attempt: 1,
    output: "handled\n",
  });
});
