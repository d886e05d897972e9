import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { defineRules } from "@watch/core";
import { checkRunbook, simulate } from "@watch/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import * as z from "zod/mini";
import { defineSkill, defineWatch, runbookPage } from "../src/index.ts";
import { loadRunbook } from "../src/node.ts";
import { acting, started } from "./rig.ts";

const noWipe = {
  class: "prohibition",
  key: "no-wipe",
  text: "Never wipe.",
  forbids: ["wipe"],
  while: "live",
};
const run = () => undefined;
const safety = defineSkill({
  name: "safety",
  procedure: "Look first.\nThen act.",
  rules: defineRules({ classes: { freeze: { kind: "standing", exempt: true } } }),
  conditions: { live: () => true },
  standing: [noWipe],
  checks: { disk: () => 40 },
  actions: { wipe: { run }, rollBack: { approval: true, run } },
  bounds: { wakeCost: "10m", budget: 4, checks: { disk: { confirm: "5m" } } },
  pings: { remindEvery: "4h" },
});
const skill = (name, parts = {}) => defineSkill({ name, ...parts });
const watch = (parts) => defineWatch({ name: "svc", ...parts });

describe("a runbook that extends a skill", () => {
  test("is bound by its prohibitions and approvals, beside its own parts", async () => {
    const results = [];
    const act = async (pass) => {
      for (const action of ["wipe", "rollBack", "restart"]) results.push(await pass.intervene({ action }));
      pass.record({ class: "freeze", key: "xmas", text: "Ship nothing." })._unsafeUnwrap();
    };
    const svc = await acting({ extends: [safety], actions: { restart: { run } }, act });
    expect(results).toMatchObject([{ by: "no-wipe" }, { code: "awaiting-approval" }, { outcome: "done" }]);
    expect(Object.keys(svc.passes[0].board)).toEqual(["disk", "svc"]);
    expect(await svc.line("xmas")).toMatchObject({ class: "freeze", exempt: true });
  });

  test("says which skill each part came from, in the brief and on its page", async () => {
    const svc = await acting({ extends: [safety], procedure: "Stay calm." });
    const [brief, page] = [svc.passes[0].brief(), runbookPage(svc.runbook)];
    for (const part of ["no-wipe", "disk", "rollBack"])
      for (const text of [brief, page])
        expect(text).toMatch(new RegExp(`${part}.* From the skill safety\\.$`, "m"));
    expect(brief).toContain("- From the skill safety: Look first. Then act.\n- Stay calm.");
    expect(page).toContain("## Procedure, from the skill safety\n\nLook first.\nThen act.");
    expect(page).toContain("The class freeze. From the skill safety.");
  });

  test("overrides its bounds and policy field by field", () => {
    const { bounds, pings } = watch({
      extends: [safety],
      bounds: { budget: 9, checks: { disk: { budget: 1 } } },
      pings: { remindEvery: "1h" },
    });
    expect(bounds).toMatchObject({
      wakeCost: 600_000,
      budget: 9,
      checks: { disk: { confirm: 300_000, budget: 1 } },
    });
    expect(pings.policy.remindEvery).toBe(3_600_000);
  });

  test.each([
    ['line "no-wipe"', { standing: [{ ...noWipe, forbids: [] }] }],
    ['condition "live"', { conditions: { live: () => false } }],
    ['action "rollBack"', { actions: { rollBack: { run } } }],
    ['action "roll-back"', { actions: { "roll-back": { run } } }],
    ['check "disk"', { checks: { disk: () => 0 } }],
    ['class "freeze"', { rules: defineRules({ classes: { freeze: { kind: "standing" } } }) }],
  ])("cannot replace its %s, and neither can another skill", (part, parts) => {
    const both = `the skill "safety" and`;
    expect(() => watch({ extends: [safety], ...parts })).toThrow(`${both} the runbook both have the ${part}`);
    expect(() => watch({ extends: [safety, skill("lax", parts)] })).toThrow(
      `${both} the skill "lax" both have the ${part}`,
    );
    expect(() => skill("lax", { extends: [safety], ...parts })).toThrow(`both have the ${part}`);
  });

  test("takes its cadence, spending limit, meanings, sinks and reminders", async () => {
    const [sent, polls] = [[], []];
    const whole = skill("whole", {
      every: "5m",
      maxSpend: 1,
      checks: { disk: ({ now }) => polls.push(now) },
      meanings: { disk: "How full it is." },
      sinks: [{ name: "pager", send: (message) => void sent.push(message) }],
      pings: { remindEvery: "10m" },
      act: (pass) => pass.spend({ model: "m", usd: 1 }),
    });
    const svc = await started({ extends: [whole], every: undefined });
    await svc.clock.advance("20m");
    expect(polls.at(-1) - polls.at(-2)).toBe(300_000);
    expect(sent.slice(0, 2)).toMatchObject([{ key: "watch:max-spend" }, { type: "reminder" }]);
    expect(runbookPage(svc.runbook)).toContain("How full it is.");
  });

  test("runs each act, a skill's first", async () => {
    const order = [];
    await started({ extends: [skill("a", { act: () => order.push("a") })], act: () => order.push("own") });
    expect(order).toEqual(["a", "own"]);
  });

  test("retires the skill's lines once it is taken out, and tells the operator once", async () => {
    const before = await started({ extends: [safety] });
    await before.stop();
    const after = await started({}, { store: before.store });
    await after.clock.advance("2h");
    expect((await after.lines()).map(({ key }) => key)).not.toContain("no-wipe");
    expect(after.sent).toMatchObject([
      { body: expect.stringMatching(/skill safety are retired.*: no-wipe\.$/) },
    ]);
  });
});

describe("several skills", () => {
  const keep = defineSkill({
    name: "keep",
    params: z.object({ folder: z.string() }),
    skill: ({ folder }, name) =>
      skill(name, {
        standing: [{ class: "prohibition", key: "keep", text: "Keep it.", commands: [`rm ${folder}`] }],
      }),
  });

  test("one that is reached twice counts once, with parameters too", () => {
    const [a, b] = ["a", "b"].map((name) => skill(name, { extends: [safety, keep({ folder: "data" })] }));
    expect(watch({ extends: [a, b, safety] }).standing.map(({ key }) => key)).toEqual(["no-wipe", "keep"]);
  });

  test("a setting is the extending skill's, and two that disagree need the runbook to choose", () => {
    const stricter = skill("stricter", { extends: [safety], bounds: { budget: 2 } });
    expect(watch({ extends: [stricter, safety] }).bounds.budget).toBe(2);
    const rivals = [safety, skill("loose", { bounds: { budget: 30 } })];
    expect(() => watch({ extends: rivals })).toThrow(
      'the skill "safety" and the skill "loose" give bounds.budget different',
    );
    expect(watch({ extends: rivals, bounds: { budget: 7 } }).bounds.budget).toBe(7);
  });

  test.each([
    [() => watch({ extends: [{ name: "x" }] }), "item 1 of what the runbook extends is not a skill"],
    [() => watch({ extends: [safety, undefined] }), "item 2 of what the runbook extends is undefined"],
    [() => watch({ extends: [keep] }), "call it with them"],
    [() => watch({ extends: [watch({})] }), "is not a skill"],
    [() => keep({ folder: 1 }), "The parameters of keep"],
    [
      () => skill("safety", { extends: [skill("mid", { extends: [safety] })] }),
      "extends itself: safety → mid → safety",
    ],
    [
      () => watch({ extends: [keep({ folder: "a" }), skill("b", { extends: [keep({ folder: "b" })] })] }),
      'the runbook and the skill "b" extend different skills named "keep"',
    ],
    [() => skill("typo", { standng: [] }), /The skill "typo".*standng/],
    [
      () => watch({ extends: [skill("bad", { standing: [{ class: "nope", key: "k", text: "T." }] })] }),
      'the line "k" of the skill "bad"',
    ],
  ])("a wrong one throws at load, naming the cause (%#)", (define, cause) => {
    expect(define).toThrow(cause);
  });
});

test("a skill can be simulated and checked alone", async () => {
  const eager = skill("eager", { extends: [safety], act: (pass) => pass.intervene({ action: "wipe" }) });
  const sim = await simulate(eager, { checks: { disk: 40 }, conditions: { live: true } });
  const free = await simulate(eager, { checks: { disk: 40 }, conditions: { live: false } });
  expect([sim.interventions, free.interventions]).toMatchObject([[], [{ action: "wipe" }]]);
  const broken = skill("broken", { checks: { disk: () => 1 }, act: () => Promise.reject(new Error("Oops")) });
  await expect(checkRunbook(broken, { checks: { disk: [1, 2] }, runs: 1 })).rejects.toThrow("Oops");
});

describe("a runbook's file", () => {
  const MODULE = 'import { defineSkill } from "@watch/runtime";\n';
  const source = (name) => `${MODULE}export default defineSkill({ name: "${name}", procedure: "Go." });`;
  const files = {
    "skills/local.ts": source("local"),
    "skills/none.ts": "export default 1;",
    "skills/loop.ts": `${MODULE}import self from "./loop.ts";\nexport default defineSkill({ name: "loop", extends: [self] });`,
    "skills/given.ts": `${MODULE}import * as z from "zod";
      export default defineSkill({ name: "given", params: z.object({ say: z.string() }), skill: ({ say }, name) => defineSkill({ name, procedure: say }) });`,
    "node_modules/@team/packed/package.json":
      '{ "type": "module", "exports": { ".": { "import": "./skill.ts" } } }',
    "node_modules/@team/packed/skill.ts": `${source("packed")}
      import { defineRules } from "@watch/core";
      export const rules = defineRules({ classes: { hold: { kind: "standing" } } });`,
    "tsconfig.json": '{ "compilerOptions": { "paths": { "~/*": ["./skills/*"] } } }',
  };
  function load(name, text, more = {}) {
    const dir = mkdtempSync(join(tmpdir(), "skills-"));
    onTestFinished(() => rmSync(dir, { recursive: true }));
    for (const [path, content] of Object.entries({ ...files, ...more, [`watches/${name}`]: text })) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      writeFileSync(join(dir, path), content);
    }
    return loadRunbook(join(dir, "watches", name), { dir });
  }
  const json = (definition) => load("w.watch.json", JSON.stringify(definition));

  test("in JSON names skills and rule sets by path or by package", async () => {
    const extended = [
      "./skills/local.ts",
      "skills/local.ts",
      "@team/packed",
      { skill: "./skills/given", params: { say: "Hi." } },
    ];
    const runbook = (await json({ extends: extended, rules: "@team/packed" }))._unsafeUnwrap();
    expect([runbook.skills, runbook.procedures.at(-1).text]).toEqual([["local", "packed", "given"], "Hi."]);
    expect(runbook.rules.classes.at(-1).name).toBe("hold");
  });

  test.each([
    ["@team/absent", /w\.watch\.json.*"@team\/absent" does not exist.*install/],
    ["./skills/none.ts", /w\.watch\.json.*none\.ts.*not a skill/],
    ["./skills/loop.ts", /The skill "loop": item 1/],
    ["./skills/given.ts", /parameters of given.*say/],
    [{ skill: "./skills/local.ts", params: {} }, /takes no parameters/],
  ])("that extends %j is refused", async (named, cause) => {
    expect((await json({ extends: [named] }))._unsafeUnwrapErr().message).toMatch(cause);
  });

  test("in TypeScript follows the project's paths", async () => {
    const text = `import { defineWatch } from "@watch/runtime";\nimport local from "~/local";\nexport default defineWatch({ name: "w", extends: [local] });`;
    expect((await load("w.watch.ts", text))._unsafeUnwrap().skills).toEqual(["local"]);
  });

  test("loads beside a tsconfig that cannot be read, which is named if an import needed it", async () => {
    const broken = { "tsconfig.json": '{ "extends": "@team/absent" }' };
    const text = 'import { defineWatch } from "@watch/runtime";\nexport default defineWatch({ name: "w" });';
    expect((await load("w.watch.ts", text, broken)).isOk()).toBe(true);
    const failed = await load("w.watch.ts", `import "~/local";\n${text}`, broken);
    expect(failed._unsafeUnwrapErr().message).toMatch(/~\/local.*tsconfig\.json.*@team\/absent/s);
  });
});
