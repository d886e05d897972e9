import { toolsFor } from "@watch/agent";
import { expect, test } from "vitest";
import * as z from "zod";
import * as mini from "zod/mini";
import { onePass } from "./one-pass.ts";

async function calling(calls, definition = {}) {
  const seen = { tools: [], replies: [] };
  const after = await onePass(async (pass) => {
    seen.tools = toolsFor(pass);
    for (const [name, input] of calls)
      seen.replies.push(
        await toolsFor(pass)
          .find((tool) => tool.name === name)
          .execute(input),
      );
  }, definition);
  return { ...seen, ...after, refused: seen.replies.map((reply) => reply.startsWith("Refused")) };
}

test("the tools are the declared actions, and recording, asking, reporting, resolving and following up", async () => {
  const { tools } = await calling([]);
  expect(tools.map(({ name }) => name).sort()).toEqual(
    [
      "restart",
      "rollback",
      "scale",
      "re-index",
      "record_line",
      "ask_operator",
      "report",
      "resolve",
      "follow_up",
    ].sort(),
  );
});

test("an ask reaches the operator, a follow-up wakes the watch, and a later pass resolves the ask", async () => {
  const use = (pass, name, input) =>
    toolsFor(pass)
      .find((tool) => tool.name === name)
      .execute(input);
  const woken = [];
  const act = async (pass) => {
    woken.push(...pass.reasons);
    if (woken.length > 1) return use(pass, "resolve", { key: "stuck", note: "It moved." });
    await use(pass, "ask_operator", { key: "stuck", question: "Take over?", options: ["yes", "no"] });
    return use(pass, "follow_up", { after: "7m", note: "Look again." });
  };
  const { sent, clock, again } = await onePass(undefined, { act });
  await clock.advance("7m");
  await again();
  expect(woken).toMatchObject([
    { event: "start" },
    { event: "follow-up", reason: expect.stringContaining("Look again.") },
  ]);
  expect(sent).toMatchObject([
    { type: "ask", body: "Take over?", options: ["yes", "no"] },
    { type: "recovery", body: expect.stringContaining("It moved.") },
  ]);
});

test("no tool touches the runtime's pings, or a line of another source", async () => {
  const line = (key) => ["record_line", { class: "mechanism", key, text: "Anything goes." }];
  const {
    refused,
    line: lineAt,
    sent,
  } = await calling([
    ...["not-db", "cache", "intervention:restart:web", "quiet-streak"].map(line),
    ...["approval:rollback", "Watch:max-spend", " watch:x"].flatMap((key) => [
      ["report", { key, text: "Yes." }],
      ["ask_operator", { key, question: "Yes?" }],
      ["resolve", { key }],
    ]),
  ]);
  expect([refused, lineAt("cache").text, sent]).toEqual([
    Array(13).fill(true),
    "The cache fills at start.",
    [],
  ]);
});

test("the agent rewrites its own lines, but cannot lift its own prohibition", async () => {
  const twice = (line) => ["First.", "Second."].map((text) => ["record_line", { ...line, text }]);
  const { line } = await calling([
    ...twice({ class: "trap", key: "a" }),
    ...twice({ class: "mechanism", key: "b" }),
    ...twice({ class: "note", key: "c", rederive: "Look at api." }),
    ...twice({ class: "prohibition", key: "d", forbids: ["scale"] }),
  ]);
  expect([..."abcd"].map((key) => line(key)?.text)).toEqual(["Second.", "Second.", "Second.", "First."]);
});

test.each([
  ["report", 5, (key) => ({ key, text: "It is down." })],
  ["ask_operator", 3, (key) => ({ key, question: "Take over?", evidence: ["api"] })],
  ["record_line", 10, (key) => ({ class: "trap", key, text: "It looks well." })],
  ["follow_up", 1, (note) => ({ after: "1s", note })],
])("%s takes effect at most %i times in a pass", async (name, most, input) => {
  const { refused } = await calling(Array.from({ length: 12 }, (_, at) => [name, input(`k${at}`)]));
  expect(refused.filter((one) => !one)).toHaveLength(most);
});

test("a name that a host would reject, or that is taken, still runs its action", async () => {
  const names = ["report", "run_report_2", "2fa-reset", "db.vacuum", `${"x".repeat(62)}.y`];
  const ran = [];
  const actions = Object.fromEntries(names.map((name) => [name, { run: () => void ran.push(name) }]));
  const calls = ["run_report", "run_report_2", "run_2fa-reset", "run_db_vacuum", `run_${"x".repeat(56)}`];
  await calling(
    calls.map((name) => [name, {}]),
    { actions },
  );
  expect(ran).toEqual(names);
});

const tree = z.object({
  name: z.string(),
  get children() {
    return z.array(tree).optional();
  },
});
const foreign = {
  "~standard": {
    version: 1,
    vendor: "other",
    validate: (value) => (value?.to ? { value } : { issues: [{ message: "needs to" }] }),
  },
};

test.each([
  [
    "optional and nullable fields",
    z.object({ a: z.int().optional(), b: z.string().nullable() }),
    { a: null, b: null },
    { b: null },
  ],
  ["zod/mini", mini.object({ to: mini._default(mini.number(), 2) }), { to: null }, { to: 2 }],
  ["a transform", z.string().transform((text) => text.length), "four", 4],
  ["a map", z.record(z.string(), z.number()), '{"a":1}', { a: 1 }],
  ["recursion", tree, { name: "a", children: ['{"name":"b"}'] }, { name: "a", children: [{ name: "b" }] }],
  ["no JSON Schema", foreign, '{"to":3}', { to: 3 }],
])("an input schema with %s suits a strict host, and is read back", async (_, input, sent, expected) => {
  const got = [];
  const actions = { act: { input, run: ({ input }) => void got.push(input) } };
  const { tools } = await calling([["act", { input: sent }]], { actions });
  expect(got).toEqual([expected]);
  const text = JSON.stringify(
    tools.map(({ jsonSchema }) => jsonSchema),
    (_, node) => {
      if (node?.type === "object")
        expect(node).toMatchObject({ required: Object.keys(node.properties), additionalProperties: false });
      return node;
    },
  );
  expect(text).not.toMatch(/\$ref|\$defs|"oneOf"|"allOf"/);
});
