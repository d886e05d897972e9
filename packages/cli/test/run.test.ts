import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { armed } from "./deploy-watch.ts";
import { eventually, project } from "./project.ts";

const moduleOf = (definition) =>
  `import { defineWatch } from "@watch/runtime";\nexport default defineWatch(${definition});\n`;

test("--once polls when one is due, or with --now", async () => {
  const app = await armed("--every", "1h");
  await app.ctl("run", "--once");
  app.write("state", "ERROR\n");
  expect(await app.ctl("run", "--once")).toMatchObject({ code: 0, stdout: "", stderr: "" });
  expect((await app.ctl("run", "--once", "--now")).stdout).toMatch(/^CHANGE deploy: BUILDING → ERROR/);
  expect((await app.ctl("run", "--now")).code).toBe(2);
});

test("a tick command gets the wake on stdin as text, and is retried if it fails", async () => {
  const app = await armed("--tick-cmd", "cat >> wakes; test -e tried || { touch tried; exit 3; }");
  const hostile = `$(touch ran) \`touch ran\` '; touch ran; "`;
  const run = app.start("run", "--json");
  await app.sees("BUILDING");
  app.write("state", hostile);
  await eventually(() => expect(run.stderr).toContain("ended with 3"));
  expect(await run.end()).toBe(0);

  // The retry is half a minute off, so it is brought forward.
  const file = ".kit/watch/deploy/bookkeeping.json";
  const book = JSON.parse(app.read(file));
  app.write(file, JSON.stringify({ ...book, wake: { ...book.wake, retryAt: Date.now() } }));
  const next = app.start("run", "--json");
  await app.sees("touch ran");
  const wakes = app
    .read("wakes")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(wakes).toMatchObject(
    [1, 2].map((attempt) => ({ id: wakes[0].id, attempt, changes: [{ to: hostile }] })),
  );
  expect(app.files()).not.toHaveProperty("ran");
  await app.ctl("disarm", "deploy");
  expect(await next.exited).toBe(0);
  expect([...run.lines(), ...next.lines()]).toMatchObject([{ event: "gone" }]);
});

test("a second run names the owner, even a paused one, which then goes on alone", async () => {
  const app = await armed();
  const owner = app.start("run", "--json");
  await app.sees("BUILDING");
  const refusal = { code: 1, stdout: "", stderr: expect.stringContaining(String(owner.child.pid)) };
  expect(await app.ctl("run")).toMatchObject(refusal);
  owner.child.kill("SIGSTOP");
  app.write("state", "ERROR\n");
  expect(await app.ctl("run")).toMatchObject(refusal);
  owner.child.kill("SIGCONT");
  await app.sees("ERROR");
  await eventually(() => expect(owner.lines()).toMatchObject([{ event: "change", attempt: 1 }]));
  expect(app.read(".kit/watch/deploy/journal.jsonl").match(/"wake":true/g)).toHaveLength(1);
});

test("a killed owner is replaced at once", async () => {
  const app = await armed();
  const owner = app.start("run");
  await app.sees("BUILDING");
  await owner.end("SIGKILL");
  app.write("state", "ERROR\n");
  expect(await app.ctl("run", "--once", "--now")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("ERROR"),
  });
});

test("deps that never come hold up no other watch, no stop and no deadline", async () => {
  const app = await armed();
  app.write("watches/a.watch.mjs", moduleOf(`{ name: "a", deps: () => new Promise(() => {}), act() {} }`));
  const run = app.start("run");
  await app.sees("BUILDING");
  expect(await run.end()).toBe(0);
  expect((await app.ctl("run", "a", "--once", "--deadline", "0.1")).stderr).toContain("deps");
});

test("with no sink, a ping is shown on stderr", async () => {
  const app = project();
  const ping = `{ key: "full", ask: "Free the disk?", evidence: [pass.board.disk] }`;
  const definition = `{ name: "disk", checks: { disk: () => 99 }, act(pass) { pass.ping(${ping}); } }`;
  app.write("watches/disk.watch.mjs", moduleOf(definition));
  expect((await app.ctl("run", "--once")).stderr).toContain("Free the disk?");
  expect((await app.ctl("status")).stdout).toMatch(/open ask: full .*Free the disk\?/);
  expect((await app.ctl("report", "disk")).stdout).toMatch(/Pings:\n {2}ask full/);
});

test("the URL in --heartbeat-url-env is called after a heartbeat", async () => {
  const paths = [];
  const server = createServer((request, response) => response.end(String(paths.push(request.url))));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const app = project({ BEAT_URL: `http://127.0.0.1:${server.address().port}/secret` });
  await app.ctl("arm", "up", "--probe", "true", "--heartbeat", "0.2", "--heartbeat-url-env", "BEAT_URL");
  const run = app.start("run");
  await eventually(() => expect(paths).toContain("/secret"));
  await run.end();
  expect(JSON.stringify(app.files())).not.toContain("secret");
});
