import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { defineWatch, startWatch } from "@watch/runtime";
import { fileStore } from "@watch/runtime/node";
import { expect, onTestFinished, test } from "vitest";
import { eventually, project } from "./project.ts";

const words = (line) => line.split(" ");
const ASK = words(
  "ping send deploy --key failed --ask Rollback? --subject deploy --value ERROR --source state",
);

/** A project with two loopback webhooks: GONE_URL answers 404, and HOOK_URL accepts. */
async function hooked() {
  const accepted = [];
  const server = createServer(async (request, response) => {
    const message = JSON.parse(await text(request));
    if (request.url === "/hook") accepted.push(message);
    response.writeHead(request.url === "/hook" ? 200 : 404).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const origin = `http://127.0.0.1:${server.address().port}`;
  const p = project({ GONE_URL: `${origin}/gone`, HOOK_URL: `${origin}/hook` });
  p.write("state", "BUILDING");
  const arm = (flags) => p.ctl(...words(`arm deploy --force ${flags}`));
  const armJson = (flags) => p.json(...words(`arm deploy --force ${flags}`));
  return { ...p, accepted, arm, armJson };
}

test("an ask that a sink refused arrives at the sink that replaces it", async () => {
  const p = await hooked();
  await p.arm("--file state --sink webhook:GONE_URL");
  const { id, reason } = await p.json(...ASK);
  expect(reason).toBe("undelivered");
  await p.arm("--file state --sink webhook:HOOK_URL");
  expect(await p.json("ping", "retry", "deploy")).toEqual({ undelivered: [] });
  expect(p.accepted).toMatchObject([{ id, type: "ask" }]);
});

test.each([
  ["--file state --healthy true --tick-cmd true", [/--ping/]],
  ["--file state --healthy true --tick-cmd true --no-ping", []],
  ["--log state --action a=true --approval a", [/--notify/]],
  ["--log state --action a=true --approval a --notify", []],
])("arming with %s warns of the checks that no sink would hear of", async (flags, messages) => {
  const { findings } = await (await hooked()).armJson(`${flags} --sink webhook:HOOK_URL`);
  expect(findings.filter(({ code }) => code === "idle-sinks").map(({ message }) => message)).toEqual(
    messages.map((message) => expect.stringMatching(message)),
  );
});

test("arming warns of a sink that nothing would send to, and says what it drops", async () => {
  const p = await hooked();
  expect((await p.arm("--file state --sink slack:HOOK_URL --budget 3")).stdout).toMatch(
    /--healthy.*--notify/,
  );
  const { stdout } = await p.arm("--file state --condition ok=true");
  expect(stdout).toMatch(/Dropped.*\n {2}bounds.budget\n {2}sinks.slack:HOOK_URL\n/);
  expect(await p.armJson("--file state --sink webhook:HOOK_URL --notify")).toMatchObject({
    findings: [],
    dropped: ["conditions.ok"],
  });
});

test("--answerer is for the chat sinks, and is refused if there is none", async () => {
  const p = await hooked();
  const flags = "--file state --sink webhook:HOOK_URL --answerer 4711 --answerer 42";
  expect(await p.arm(flags)).toMatchObject({ code: 2, stderr: expect.stringContaining("Add a slack") });
  await p.arm(`${flags} --sink telegram:CHAT_URL`);
  expect(JSON.parse(p.read("watches/deploy.watch.json")).sinks).toEqual([
    { kind: "webhook", env: "HOOK_URL" },
    { kind: "telegram", env: "CHAT_URL", answerers: ["4711", "42"] },
  ]);
});

test("run takes up a watch that is armed again, and keeps the last good runbook if it cannot", async () => {
  const p = await hooked();
  p.write("other", "ONE");
  await p.arm("--file state --every 100ms");
  const run = p.start("run");
  const sees = (state) => eventually(() => expect(Object.values(p.files()).join()).toContain(state));
  await sees('"baseline"');

  const rearmed = await p.armJson("--file other --every 100ms --sink webhook:HOOK_URL --notify");
  expect(rearmed.running).toBe("taken-up");
  await eventually(async () => expect((await p.ctl("status", "deploy", "--json")).stdout).toContain("ONE"));
  expect((await p.arm("--file state --sink webhook:UNSET_URL")).stdout).toContain("has not taken");
  p.write("other", "TWO");
  await eventually(() => expect(p.accepted.at(-1)?.evidence[0].value).toMatch(/ONE.*TWO/));
  expect(await run.end()).toBe(0);
  expect(run.stderr.match(/keeps the runbook.*UNSET_URL/g)).toHaveLength(1);
});

test("arm says that a program's own watch has not taken the runbook up", async () => {
  const p = await hooked();
  const runbook = defineWatch({ name: "deploy", checks: { deploy: () => "BUILDING" } });
  const watch = (await startWatch(runbook, { store: fileStore(p.dir) })).value;
  const { stdout } = await p.arm("--file state");
  await watch.stop();
  expect(stdout).toMatch(/has not taken this runbook up, .* Restart/);
});

test("ping list shows an ask in full, and then who answered what", async () => {
  const p = await hooked();
  await p.arm("--file state");
  const [option, stakes] = ["Roll back to the last release that passed. ".repeat(2).trim(), "s".repeat(1500)];
  const { id } = await p.json(
    ...ASK,
    "--title",
    "Checkout",
    "--stakes",
    stakes,
    "--option",
    option,
    "--expires-in",
    "1h",
  );
  const list = async () => (await p.ctl("ping", "list", "deploy")).stdout;
  const open = await list();
  for (const part of ["Checkout", stakes, option, "deploy = ERROR", "Answer by", `ping answer deploy ${id}`])
    expect(open).toContain(part);

  await p.ctl("ping", "answer", "deploy", id, "--option", option, "--by", "operator");
  expect((await p.json("ping", "list", "deploy")).openPings).toMatchObject([
    { id, answered: true, answer: { by: "operator" }, ended: expect.stringContaining("operator answered") },
  ]);
  await p.ctl("ping", "resolve", "deploy", "failed");
  expect(await list()).toMatch(/closed ask: failed .* operator answered "Roll back/);
});
