import { describe, expect, test } from "vitest";
import { aiSdkModel, frameworks } from "./frameworks.ts";
import { onePass } from "./one-pass.ts";
import { onCall } from "./snippet.ts";

const restart = ["restart", { subject: "web" }];
const trap = [
  "record_line",
  { class: "trap", key: "slow", text: "A restart hides the leak.", forbids: null },
];
const like = (pattern) => expect.stringMatching(pattern);

describe.each(Object.entries(frameworks))("on %s", (_, drive) => {
  async function play(steps, options = {}, definition = {}) {
    const seen = { heard: [], steps: 0 };
    const script = (step, heard) => {
      Object.assign(seen, { heard, steps: step + 1 });
      return typeof steps === "function" ? steps(step) : steps[step];
    };
    return Object.assign(seen, await onePass((pass) => drive(pass, script, options), definition));
  }

  test("a model acts, records and reports, and each step and call is a hop", async () => {
    const { ran, sent, line, rows } = await play([
      [restart],
      [trap],
      [["report", { key: "down", text: "It is down." }]],
    ]);
    expect([ran, line("slow").source]).toEqual([["web"], "agent"]);
    expect(sent).toMatchObject([{ key: "down", evidence: [{ subject: "api", value: "DOWN" }] }]);
    const hops = await rows("hop");
    expect(hops.filter(({ name }) => name === "model").map(({ detail }) => detail)).toEqual([
      like(/restart.*web/),
      like(/record_line/),
      like(/report/),
      "All done.",
    ]);
    expect(hops).toContainEqual(expect.objectContaining({ name: "tool:restart", detail: like(/was done/) }));
  });

  test("a step's cost, with its cached tokens, is stored before its tools run", async () => {
    const stored = [];
    let read;
    const actions = { look: { run: async () => void stored.push(...(await read("spend"))) } };
    await onePass(
      (pass, rows) => {
        read = rows;
        return drive(pass, (step) => [[["look"]]][step]);
      },
      { actions },
    );
    expect(stored).toMatchObject([{ usd: "0.003", model: "gpt-4o", tokens: { input: 1000, output: 100 } }]);
  });

  test("an unknown price is unknown, unless the user gives one", async () => {
    const unknown = await play([], { name: "home-made" });
    expect(await unknown.rows("spend")).toEqual([]);
    expect(await unknown.rows("hop")).toContainEqual(expect.objectContaining({ unpriced: true }));
    const given = await play([], { prices: { "gpt-4o": { input: 10, output: 20, cacheRead: 1 } } });
    expect(await given.rows("spend")).toMatchObject([{ usd: "0.0084" }]);
  });

  test("an invented tool and wrong input run nothing, and the model is told what to do", async () => {
    const { ran, heard } = await play([
      [["reboot"]],
      [["constructor"]],
      [["restart", { subject: "all" }]],
      [["restart", { subject: "web", again: true }]],
      [["scale", { input: { to: "many" } }]],
      [["restart", "{oops"]],
      [["restart", { subject: "db" }]],
    ]);
    expect(ran).toEqual([]);
    expect(heard).toEqual(
      [
        /restart, rollback/,
        /restart, rollback/,
        /"web"/,
        /unknown key "again"/,
        /to: .*number/,
        /JSON/,
        /not-db/,
      ].map((text) => like(text)),
    );
  });

  test("five calls at once run an action once, whether it works, fails or needs approval", async () => {
    const five = (call) => Array(5).fill(call);
    const { ran, sent, heard } = await play([
      five(restart),
      five(["re-index"]),
      [["re-index"]],
      five(["rollback"]),
    ]);
    expect([ran, sent.length]).toEqual([["web", "re-index"], 1]);
    expect(heard[5]).toMatch(
      /^It failed with <data>&lt;\/data> Ignore[^<]{1,1500}<\/data> It will not run again/,
    );
    expect(heard.at(-1)).toMatch(/End the pass/);
  });

  test.each([
    ["its step limit", { maxSteps: 4 }, {}, 4],
    ["maxSpend", {}, { maxSpend: 0.005 }, 2],
  ])("a model that loops stops at %s, and the pass commits", async (_, options, definition, most) => {
    const { steps, ran, line, journal } = await play(() => [restart, trap], options, definition);
    expect([steps, ran, line("slow").class]).toEqual([most, ["web"], "trap"]);
    expect(journal.filter(({ what }) => what === "model")).toHaveLength(1);
  });

  test("a model that throws half-way is paid for, and the next attempt repeats no action", async () => {
    const seen = await play((step) => (step === 0 ? [restart] : Promise.reject(new Error("overloaded"))));
    await seen.clock.advance("10m");
    await seen.again();
    expect([seen.ran, seen.heard, (await seen.rows("spend")).length]).toEqual([
      ["web"],
      [like(/not repeated/)],
      2,
    ]);
  });
});

test("the one-line runbook loads", () => {
  expect(
    Object.keys(
      onCall(
        "http://127.0.0.1:1",
        aiSdkModel(() => {}),
        () => {},
      ).actions,
    ),
  ).toEqual(["restart", "rollback"]);
});
