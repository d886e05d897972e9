import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { eventually, project } from "./project.ts";

const TOKEN = "q7Zr4kTokenInThePath";
const EVIDENCE = ["--subject", "deploy", "--value", "ERROR", "--source", "cat state"];
const ASK = [
  "ping",
  "send",
  "deploy",
  "--key",
  "failed",
  "--ask",
  "Roll back?",
  "--option",
  "yes",
  ...EVIDENCE,
];

/** A project whose one sink is a loopback webhook, which gives each of `replies` in turn and then accepts. */
async function hooked(replies = [], runbook = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const message = JSON.parse(await text(request));
    requests.push({ ...message, arrived: Date.now() });
    const reply = replies.shift() ?? { status: 200 };
    if (reply === "hang up") request.socket.destroy();
    else response.writeHead(reply.status, reply.headers).end(request.url);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const host = `127.0.0.1:${server.address().port}`;
  const p = project({ HOOK_URL: `http://${host}/${TOKEN}` });
  const sinks = [{ kind: "webhook", env: "HOOK_URL" }];
  p.write("state", "ERROR");
  p.write(
    "watches/deploy.watch.json",
    JSON.stringify({ checks: { deploy: { file: "state" } }, sinks, ...runbook }),
  );
  const expectNoSecret = (...outputs) => {
    for (const secret of [TOKEN, `http://${host}`])
      expect(JSON.stringify([p.files(), outputs])).not.toContain(secret);
  };
  return { ...p, requests, expectNoSecret };
}

test("an ask is sent once, its answer wakes a running watch once, and a late answer is refused", async () => {
  const p = await hooked();
  const run = p.start("run", "--json");
  await eventually(() => expect(Object.values(p.files()).join()).toContain('"baseline"'));
  const { id, ...first } = await p.json(...ASK);
  expect(first).toMatchObject({ sent: true, reason: "new" });
  const again = await p.ctl(...ASK, "--json");
  expect([again.code, again.lines()]).toMatchObject([0, [{ sent: false, id, reason: "already-open" }]]);

  const answer = () => p.ctl("ping", "answer", "deploy", id, "--option", "yes");
  expect((await answer()).code).toBe(0);
  await eventually(() => expect(run.lines()).toHaveLength(1));
  expect(await p.json("ping", "resolve", "deploy", "failed")).toMatchObject({ sent: true, id });
  expect(await answer()).toMatchObject({ code: 1, stderr: expect.stringContaining("not open") });
  await eventually(() => expect(p.requests.map(({ type }) => type)).toEqual(["ask", "recovery"]));
  await run.end();
  expect(run.lines()).toMatchObject([{ event: "answer" }]);
  p.expectNoSecret(run.stdout, run.stderr, again);
});

test("a sink that is down leaves the ping for the next process", async () => {
  const p = await hooked(["hang up"]);
  const failed = await p.ctl(...ASK, "--json");
  expect([failed.code, failed.lines()]).toMatchObject([1, [{ sent: false, reason: "undelivered" }]]);
  const [{ id }] = failed.lines();
  const status = await p.ctl("status");
  expect(status.stdout).toContain(`undelivered: ${id} to webhook:HOOK_URL, next try`);
  p.start("run");
  await eventually(() => expect(p.requests).toMatchObject([{ id }, { id }]));
  p.expectNoSecret(failed, status);
});

test("a later run retries a 429, and not before its wait is over", async () => {
  const p = await hooked([{ status: 429, headers: { "retry-after": "2" } }]);
  expect((await p.ctl(...ASK)).code).toBe(1);
  p.start("run");
  await eventually(() => expect(p.requests).toHaveLength(2));
  const [limited, retried] = p.requests;
  expect(retried.id).toBe(limited.id);
  expect(retried.arrived - limited.arrived).toBeGreaterThanOrEqual(2000);
});

test("eight sends of one key at once deliver one message", async () => {
  const p = await hooked();
  const results = await Promise.all(Array.from({ length: 8 }, () => p.json(...ASK)));
  expect(results.filter(({ sent }) => sent)).toHaveLength(1);
  expect(p.requests).toHaveLength(1);
  expect(results.map(({ id }) => id)).toEqual(Array(8).fill(p.requests[0].id));
});

test("a mute holds a ping, and what a sink then refuses goes at a retry", async () => {
  const p = await hooked([{ status: 404 }]);
  await p.ctl("ping", "mute", "deploy", "--for", "1h");
  expect(await p.json(...ASK)).toMatchObject({ sent: false, reason: "held" });
  expect((await p.ctl("status")).stdout).toMatch(/held ask: failed.*\n.*muted: every ping/);
  const lifted = await p.ctl("ping", "mute", "deploy", "--for", "0");
  const listed = await p.json("ping", "list", "deploy");
  expect(listed).toMatchObject({ mutes: [], undelivered: [{ retryAt: null }] });
  expect(await p.json("ping", "retry", "deploy")).toEqual({ undelivered: [] });
  expect(p.requests).toHaveLength(2);
  p.expectNoSecret(lifted, listed);
});

test("a test reaches each sink, fails if one does, and stores nothing", async () => {
  const sinks = [
    { kind: "webhook", env: "HOOK_URL", name: "pager", severities: ["critical"] },
    { kind: "slack", env: "UNSET_SLACK_URL" },
  ];
  const p = await hooked([], { sinks });
  const before = p.files();
  const { code, stdout } = await p.ctl("ping", "test", "deploy");
  expect(stdout).toMatch(/^pager: delivered\nslack:UNSET_SLACK_URL: FAILED/);
  expect([code, p.requests.length, p.files()]).toEqual([1, 1, before]);
});

test("with no sink a ping is shown on stderr, and with no evidence it is refused", async () => {
  const p = await hooked([], { sinks: [] });
  expect(await p.ctl(...ASK.slice(0, -4))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Add --value, --source."),
  });
  expect(await p.ctl(...ASK)).toMatchObject({ code: 0, stderr: expect.stringContaining("Roll back?") });
});

test("arm refuses a URL without echoing it, and only warns of a missing variable that stops a start", async () => {
  const p = project();
  const arm = (...flags) => p.ctl("arm", "deploy", "--probe", "echo ok", "--force", "--sink", ...flags);
  const refused = await arm(`slack:http://127.0.0.1/${TOKEN}`);
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("name of a variable") });
  expect(refused.stderr).not.toContain(TOKEN);

  const armed = await arm("discord:UNSET_URL", "--remind-every", "1h");
  expect(armed).toMatchObject({ code: 0, stdout: expect.stringMatching(/WARN.*UNSET_URL/) });
  expect(JSON.parse(p.read("watches/deploy.watch.json")).pings).toEqual({ remindEvery: "1h" });
  for (const started of await Promise.all([p.ctl("run"), p.ctl(...ASK)]))
    expect(started).toMatchObject({ code: 2, stderr: expect.stringContaining("variable UNSET_URL") });
});
