import { readFileSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, project } from "./project.ts";

const LEDGER = ".kit/watch/deploy/ledger.md";
const add = (key, ...flags) => ["ledger", "add", "deploy", "--key", key, "--text", "Keep it.", ...flags];
const trap = (key) => add(key, "--class", "trap");
const linesOf = async (app) => (await app.json("ledger", "show", "deploy")).lines;

test("twenty adds at once lose no line", async () => {
  const app = project();
  const keys = Array.from({ length: 20 }, (_, at) => `trap-${at}`);
  const results = await Promise.all(keys.map((key) => app.ctl(...trap(key))));
  expect(results.map(({ code }) => code)).toEqual(keys.map(() => 0));
  expect((await linesOf(app)).map(({ key }) => key).sort()).toEqual(keys.sort());
});

test("an add and a hand edit made during a pass are kept, with the pass's board line", async () => {
  const app = project();
  app.write("state", "BUILDING");
  app.write(
    "watches/deploy.watch.mjs",
    `import { existsSync, readFileSync, writeFileSync } from "node:fs";
    import { setTimeout } from "node:timers/promises";
    import { defineWatch } from "@watch/runtime";
    export default defineWatch({
      name: "deploy",
      every: "50ms",
      checks: { deploy: () => readFileSync("state", "utf8") },
      async act({ board }) {
        if (board.deploy.value !== "ERROR") return;
        writeFileSync("acting", "");
        while (!existsSync("go")) await setTimeout(20);
      },
    });`,
  );
  app.start("run");
  await eventually(() => expect(app.read(LEDGER)).toContain("BUILDING"));
  app.write("state", "ERROR");
  await eventually(() => expect(app.read("acting")).toBe(""));

  app.write(LEDGER, app.read(LEDGER).replace("### Prohibitions\n", "$&- `by-hand` Never reboot.\n"));
  await app.ctl(...trap("during"));
  const racing = app.ctl(...trap("racing"));
  app.write("go", "");
  await racing;
  await eventually(() => expect(app.read(LEDGER)).toContain("ERROR"));
  expect((await linesOf(app)).map(({ key }) => key)).toEqual(
    expect.arrayContaining(["by-hand", "during", "racing", "board:deploy"]),
  );
});

test.each([
  ["CRLF", "", "utf8"],
  ["UTF-16", "\ufeff", "utf16le"],
])("a %s ledger keeps its other bytes through an add", async (_, mark, encoding) => {
  const app = project();
  const above = `${mark}# Notes\r\n\r\n## STANDING\r\n### traps\r\n*   Café   first.\r\n`;
  const below = "\r\n## Situational\r\nloose  text\r\n";
  app.write(LEDGER, Buffer.from(above + below, encoding));
  await app.ctl(...trap("new"));
  const saved = readFileSync(join(app.dir, LEDGER)).toString(encoding);
  expect(saved.replace(/[-*] +`new` Keep it\.\r\n/, "")).toBe(above + below);
  expect(saved).toContain("`new`");
});

const RULES = `defineRules({ classes: { "legal-hold": { kind: "standing", exempt: true, fields: z.object({ matter: z.string() }) } } })`;
const IMPORTS = 'import { defineRules } from "@watch/core";\nimport * as z from "zod";\n';

async function armWithRules(app) {
  app.write("rules.ts", `${IMPORTS}export default ${RULES};`);
  await app.ctl("arm", "deploy", "--probe", "true", "--rules", "rules.ts", "--force");
  return "watches/deploy.watch.json";
}

function writeRunbook(app) {
  app.write(
    "watches/deploy.watch.ts",
    `${IMPORTS}import { defineWatch } from "@watch/runtime";
    export default defineWatch({ name: "deploy", every: "1m", checks: { a: (): number => 1 }, rules: ${RULES} });`,
  );
  return "watches/deploy.watch.ts";
}

test.each([
  ["arm --rules", armWithRules, true],
  ["arm --rules, with no node_modules", armWithRules, false],
  ["a .ts runbook", writeRunbook, true],
  ["a .ts runbook, with no node_modules", writeRunbook, false],
])("a class from %s is checked, and still binds once the runbook is gone", async (_, define, installed) => {
  const app = project();
  if (!installed) unlinkSync(join(app.dir, "node_modules"));
  const runbook = await define(app);
  const hold = add("hold", "--class", "legal-hold");
  expect(await Promise.all([app.ctl(...hold), app.ctl(...hold, "--field", "matter=M-7")])).toMatchObject([
    { code: 1, stdout: expect.stringContaining("matter") },
    { code: 0, stderr: "" },
  ]);

  unlinkSync(join(app.dir, runbook));
  expect(
    await Promise.all([
      linesOf(app),
      app.json("ledger", "prompt", "deploy"),
      app.json("ledger", "retire", "deploy", "hold"),
    ]),
  ).toMatchObject([
    [{ class: "legal-hold", exempt: true, fields: { matter: "M-7" } }],
    { prompt: expect.stringContaining("matter: M-7") },
    { retired: false, code: "needs-source" },
  ]);
});
