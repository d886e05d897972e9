import { expect, test } from "vitest";
import { armed } from "./deploy-watch.ts";
import { host } from "./mcp-host.ts";
import { project } from "./project.ts";

const name = "deploy";
const keysOf = async (app) => (await app.json("ledger", "show", name)).lines.map(({ key }) => key);
const openKeys = async (app) => (await app.json("ping", "list", name)).openPings.map(({ key }) => key);

test("an ending resolves, and writes its trap and lesson, all together or not at all", async () => {
  const app = await armed();
  await app.ctl("ledger", "add", name, "--class", "trap", "--key", "theirs", "--text", "Waiting is no use.");
  await app.ctl("pass", "begin", name);
  await app.ctl("ping", "send", name, "--key", "stuck", "--report", "It is stuck.");
  await app.intervene("--action retry", "true");
  expect((await app.ctl("pass", "end", name, "--lesson", "Too soon.")).stderr).toContain("shows none");
  expect((await app.ctl("pass", "end", name)).code).toBe(0);

  const first = await app.json("pass", "begin", name);
  const { token } = await app.json("pass", "begin", name, "--force");
  const end = (...flags) => app.ctl("pass", "end", name, "--resolve", "stuck", ...flags);
  const late = await end("--token", first.token, "--trap", "late=Too late.", "--lesson", "Taken over.");
  expect(late).toMatchObject({ code: 1, stderr: expect.stringContaining("taken over") });
  const refused = await end("--trap", "fine=Fine.", "--trap", "theirs=Mine now.", "--lesson", "Refused.");
  expect(refused.stderr).toMatch(/"theirs" is refused, so the pass is still open/);
  expect(await openKeys(app)).toEqual(["stuck"]);
  expect((await app.ctl("ledger", "export", name)).stdout).not.toMatch(
    /Too late|Taken over|Fine|Mine|Refused/,
  );

  const lesson = ["--lesson", "The runner was full.", "--lesson-for", "system"];
  const ended = await end("--token", token, "--resolve", "stuk", "--trap", "retry=A retry fails.", ...lesson);
  expect(ended).toMatchObject({ code: 0, stdout: expect.stringContaining('open with the key "stuk"') });
  expect(await openKeys(app)).toEqual([]);
  expect(await keysOf(app)).toContain("retry");
  expect(await app.json("ledger", "distil", name)).toMatchObject({
    system: [{ did: "retry (done)", meant: "The runner was full.", times: 1 }],
    unsorted: [],
  });
});

test("over MCP too, an ending resolves and writes its trap and lesson, or leaves the pass open", async () => {
  const app = await armed();
  await app.ctl("ledger", "add", name, "--class", "trap", "--key", "theirs", "--text", "Waiting is no use.");
  const { call, wrong } = await host(app);
  await call("pass_begin", { name });
  await app.ctl("ping", "send", name, "--key", "stuck", "--report", "It is stuck.");
  await app.intervene("--action retry", "true");
  await call("pass_end", { name });

  await call("pass_begin", { name });
  const ending = {
    name,
    resolve: ["stuck", "stuk"],
    lesson: { meant: "The runner was full.", for: "system" },
  };
  expect(await wrong("pass_end", { ...ending, traps: { theirs: "Mine now." } })).toContain("still open");
  expect(await openKeys(app)).toEqual(["stuck"]);
  expect(await call("pass_end", { ...ending, traps: { retry: "A retry fails." } })).toMatchObject({
    notOpen: ["stuk"],
  });
  expect(await openKeys(app)).toEqual([]);
  expect((await app.json("ledger", "show", name)).lines).toContainEqual(
    expect.objectContaining({ class: "trap", key: "retry", text: "A retry fails." }),
  );
  expect((await app.json("ledger", "distil", name)).system).toMatchObject([
    { did: "retry (done)", meant: "The runner was full." },
  ]);
});

test("a ping with no evidence takes the board's, and is refused before there is a board", async () => {
  const app = project();
  app.write("app.log", "");
  await app.ctl("arm", name, "--log", "app.log", "--check", "disk=echo full; exit 3", "--force");
  const send = () => app.ctl("ping", "send", name, "--key", "k", "--report", "Trouble.");
  expect(await send()).toMatchObject({ code: 1, stderr: expect.stringContaining("needs evidence") });
  await app.ctl("run", "--once");
  app.write("app.log", "out of memory\n");
  await app.ctl("pass", "begin", name);
  expect((await send()).code).toBe(0);
  expect((await app.json("ping", "list", name)).openPings[0].evidence).toMatchObject([
    { subject: name, value: "out of memory", source: expect.stringContaining("app.log") },
    { subject: "disk", value: expect.stringMatching(/^full.*exit 3/), source: "echo full; exit 3" },
  ]);
});
