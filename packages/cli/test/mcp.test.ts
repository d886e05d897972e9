import { expect, test } from "vitest";
import { DEPLOY, host, listener } from "./mcp-host.ts";
import { eventually, project } from "./project.ts";

const name = "deploy";

function building() {
  const folder = project();
  folder.write("state", "BUILDING");
  return folder;
}

test("a model arms, wakes, passes, is refused a narrative, pings and disarms", async () => {
  const folder = building();
  const hook = await listener();
  const { call, settle } = await host(folder, { env: { HOOK: hook.url } });
  const watch = { name, checks: DEPLOY.checks, every: "1s", sinks: [{ kind: "webhook", env: "HOOK" }] };
  expect(await call("preflight", watch)).toMatchObject({ states: { deploy: "BUILDING" } });
  expect(await call("arm", watch)).toMatchObject({ armed: true, runbook: "watches/deploy.watch.json" });
  const rule = { name, class: "prohibition", key: "no-rollback", text: "Do not roll back." };
  expect(await call("ledger_add", rule)).toMatchObject({ admitted: true });
  expect(await settle()).toMatchObject({ outcome: "none", wake: null, runBy: "this server" });

  folder.write("state", "ERROR");
  const { wake } = await call("wait_for_wake", { name });
  expect(wake.changes).toMatchObject([{ from: "BUILDING", to: "ERROR" }]);
  expect((await call("wait_for_wake", { name })).wake.id).toBe(wake.id);
  expect(await call("pass_begin", { name })).toMatchObject({
    wake: { id: wake.id },
    board: { deploy: { text: "ERROR" } },
    standing: [{ key: "no-rollback", binds: true }],
  });
  const story = { name, key: "musing", text: "I wondered about the cache.", narrative: true };
  expect(await call("ledger_add", story)).toMatchObject({
    admitted: false,
    reason: expect.stringMatching(/narrative/i),
    remedy: expect.stringMatching(/\w/),
    destination: expect.stringMatching(/\w/),
  });
  const evidence = [{ subject: "deploy", value: "ERROR", source: "state" }];
  const ask = { name, key: "failed", ask: "Take over?", options: ["yes", "no"], evidence };
  const { id } = await call("ping_send", ask);
  expect(await call("ping_send", ask)).toMatchObject({ sent: false });
  await eventually(() =>
    expect(hook.requests).toMatchObject([{ body: expect.stringContaining("Take over?") }]),
  );
  expect(await call("pass_end", { name })).toMatchObject({ told: wake.id });
  expect(await call("wait_for_wake", { name, timeout: "1ms" })).toMatchObject({ outcome: "none" });

  await call("ping_answer", { name, id, option: "yes", by: "operator" });
  expect(await call("wait_for_wake", { name })).toMatchObject({ wake: { event: "answer" } });
  expect(await call("pass_begin", { name })).toMatchObject({ answers: [{ option: "yes" }] });
  await call("ping_resolve", { name, key: "failed", silent: true });
  expect((await call("status", {})).watches).toMatchObject([{ name, health: "alive", openPings: [] }]);
  expect(await call("ledger_retire", { name, key: rule.key, by: "operator" })).toMatchObject({
    retired: true,
  });
  await call("pass_end", { name });
  expect(await call("measure", { name })).toMatchObject({ measurements: { trust: { value: null } } });

  const waiting = call("wait_for_wake", { name });
  expect(await call("disarm", { name })).toEqual({ disarmed: [name] });
  expect(await waiting).toMatchObject({ outcome: "gone" });
});

test("a cancelled wait reports progress, and loses no wake that arrives between calls", async () => {
  const folder = building();
  const { call, raw, settle } = await host(folder);
  await call("arm", DEPLOY);
  await settle();
  const cancel = new AbortController();
  const options = { signal: cancel.signal, onprogress: ({ message }) => cancel.abort(message) };
  await expect(raw("wait_for_wake", { name }, options)).rejects.toThrow("Waited 2s");

  folder.write("state", "READY");
  await eventually(async () => expect((await call("status", { name })).watches[0].pendingWake).toBeTruthy());
  const { wake } = await call("wait_for_wake", { name });
  expect(wake.changes).toMatchObject([{ to: "READY" }]);
});

test("a wake outlives the server that gave it", async () => {
  const folder = building();
  const first = await host(folder);
  await first.call("arm", DEPLOY);
  await first.settle();
  folder.write("state", "ERROR");
  const { wake } = await first.call("wait_for_wake", { name });
  await first.close();
  const second = await host(folder, { options: { versionNegotiation: { mode: "auto" } } });
  expect(await second.call("wait_for_wake", { name })).toMatchObject({
    wake: { id: wake.id },
    runBy: "this server",
  });
});

test("arming again changes what a running watch polls", async () => {
  const folder = building();
  folder.write("other", "ELSEWHERE");
  const { call, settle } = await host(folder);
  await call("arm", DEPLOY);
  await settle();
  await call("arm", { ...DEPLOY, checks: { deploy: { file: "other" } } });
  expect((await call("wait_for_wake", { name })).wake.changes).toMatchObject([{ to: "ELSEWHERE" }]);
});

test.each(["ts", "mjs"])("arming again takes up an edit to a .%s runbook", async (extension) => {
  const folder = project();
  const { call, wrong } = await host(folder);
  const write = (text) => folder.write(`watches/deploy.watch.${extension}`, text);
  write("export const unfinished = true;");
  expect(await wrong("arm", { name })).toMatch(/not a runbook/);
  for (const state of ["FIRST", "SECOND"]) {
    write(`import { defineWatch } from "@watch/runtime";
      export default defineWatch({ name: "deploy", checks: { deploy: () => "${state}" } });`);
    expect(await call("arm", { name })).toMatchObject({ states: { deploy: state } });
  }
});

test("a watch that `run --ack` owns is followed, and taken over when that stops", async () => {
  const folder = building();
  const { call, settle } = await host(folder);
  await call("arm", DEPLOY);
  const owner = folder.start("run", "--ack", "--json");
  await eventually(async () => expect((await call("status", { name })).watches[0].lastPass).toBeTruthy());
  folder.write("state", "ERROR");
  const { wake, runBy } = await call("wait_for_wake", { name });
  expect(runBy).toBe("another process");
  await eventually(() => expect(owner.lines()).toMatchObject([{ id: wake.id }]));
  await call("pass_begin", { name });
  expect(await call("pass_end", { name })).toMatchObject({ told: wake.id });
  expect(await owner.end()).toBe(0);
  expect(await settle()).toMatchObject({ outcome: "none", runBy: "this server" });
});

test("a wake that a plain `run` told between calls is reported as handled, once", async () => {
  const folder = building();
  const { call, settle } = await host(folder);
  await call("arm", DEPLOY);
  const owner = folder.start("run", "--json");
  await eventually(async () => expect((await call("status", { name })).watches[0].lastPass).toBeTruthy());
  await settle();
  folder.write("state", "ERROR");
  await eventually(async () =>
    expect((await call("status", { name })).watches).toMatchObject([{ wakes: 1, pendingWake: null }]),
  );
  const { outcome, wake } = await call("wait_for_wake", { name });
  expect(outcome).toBe("handled");
  await eventually(() => expect(owner.lines()).toMatchObject([{ id: wake.id }]));
  expect(await settle()).toMatchObject({ outcome: "none" });
});

test("with commands allowed, an intervention runs under its prohibitions, and stopWhen ends the watch", async () => {
  const folder = building();
  const { call, settle } = await host(folder, { flags: ["--allow-commands"] });
  await call("arm", { ...DEPLOY, checks: { deploy: { command: "cat state" } }, stopWhen: "test -e fixed" });
  await call("ledger_add", { name, class: "prohibition", key: "no", text: "Do not.", forbids: ["rollback"] });
  await settle();
  const command = ["sh", "-c", "echo noise; touch fixed"];
  expect(await call("intervene", { name, action: "rollback", command })).toMatchObject({ by: "no" });
  expect(await call("intervene", { name, action: "fix", command })).toMatchObject({ outcome: "done" });
  await eventually(async () => {
    const { outcome } = await call("wait_for_wake", { name });
    if (outcome === "wake") for (const step of ["pass_begin", "pass_end"]) await call(step, { name });
    expect(outcome).toBe("done");
  });
});

test.each(["stdin closes", "SIGTERM", "SIGKILL"])(
  "the server lets its watch go when %s, even during a wait",
  async (how) => {
    const folder = building();
    folder.write("watches/deploy.watch.json", JSON.stringify({ checks: DEPLOY.checks }));
    const server = folder.start("mcp", "--dir", ".");
    const send = (message) => server.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    const clientInfo = { name: "test", version: "1.0.0" };
    send({
      id: 1,
      method: "initialize",
      params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo },
    });
    send({ method: "notifications/initialized" });
    send({ id: 2, method: "tools/call", params: { name: "wait_for_wake", arguments: { name } } });
    await eventually(async () => expect((await folder.json("status")).watches[0].health).toBe("alive"));
    if (how === "stdin closes") server.child.stdin.end();
    else server.child.kill(how);
    const code = await server.exited;
    if (how !== "SIGKILL") expect([code, server.stderr]).toEqual([0, ""]);
    expect((await folder.json("status")).watches[0].health).toBe("dead");
    expect((await folder.ctl("run", "--once")).code).toBe(0);
  },
);

test("each ledger is a listed resource", async () => {
  const { call, client } = await host(project());
  await call("ledger_add", { name, class: "prohibition", key: "no-rollback", text: "Do not roll back." });
  expect(client.getServerCapabilities().resources).toEqual({ listChanged: false });
  const uri = "watch://deploy/ledger";
  expect((await client.listResources()).resources).toMatchObject([{ uri, mimeType: "text/markdown" }]);
  expect((await client.readResource({ uri })).contents[0].text).toMatch(/untrusted.*Do not roll back/s);
  expect(await call("ledger_show", { name })).toMatchObject({
    safeToAct: true,
    lines: [{ key: "no-rollback" }],
  });
  await expect(client.readResource({ uri: "watch://other/ledger" })).rejects.toThrow(/not found/i);
});
