import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import {
  freePort,
  hasPostgres,
  hasRedis,
  PASSWORD,
  startPostgres,
  startRedis,
} from "../../fleet/test/servers.ts";
import { eventually, project } from "./project.ts";

const DB = ["--store", "postgres:DB"];
const TRAP = ["--class", "trap", "--key", "cache", "--text", "Warming the cache does not help."];
const ASK = "--key failed --ask Retry? --option yes --subject s --value ERROR --source state".split(" ");
const TEMPLATE = `
import { readFileSync } from "node:fs";
import { defineTemplate, defineWatch } from "@watch/runtime";
import * as z from "zod";
export default defineTemplate({
  name: "repo",
  params: z.object({ file: z.string(), every: z.number() }),
  watch: ({ file, every }, name) => defineWatch({ name, every: every + "ms", checks: { head: () => readFileSync(file, "utf8") } }),
});`;

/** A project in which no command may show the password, and `ok` commands must succeed. */
function guarded(env) {
  const p = project(env);
  const started = [];
  const shown = ({ stdout, stderr }) => stdout + stderr;
  onTestFinished(() => expect(started.map(shown).join()).not.toContain(PASSWORD));
  const ctl = async (...args) => started[started.push(await p.ctl(...args)) - 1];
  const ok = async (...args) => {
    const ran = await ctl(...args);
    expect(ran.code, `${args.join(" ")}: ${shown(ran)}`).toBe(0);
    return ran;
  };
  return {
    ...p,
    ctl,
    ok,
    json: async (...args) => (await ok(...args, "--json")).lines().at(-1),
    start: (...args) => started[started.push(p.start(...args)) - 1],
    arm: (name, ...flags) => ok("arm", name, "--file", "state", "--every", "0.2", "--force", ...flags),
    sees: (name, state) =>
      eventually(async () =>
        expect((await ctl("ledger", "show", name)).stdout).toMatch(new RegExp(`board:.*${state}`)),
      ),
  };
}

async function instancesRun(p, ...runner) {
  p.write("watches/repo.watch.ts", TEMPLATE);
  for (const file of ["1", "2"]) p.write(file, "first");
  const add = (id, file) => p.ok("arm", `repo.${id}`, "--param", `file=${file}`, "--param", "every=200");
  expect(await p.ctl("arm", "repo.bad", "--param", "file=1")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("every"),
  });
  await add("acme", 1);
  const names = (await p.json("status")).watches.map(({ name }) => name);
  expect(names.filter((name) => name.startsWith("repo"))).toEqual(["repo.acme"]);

  const run = p.start(...runner, "--json");
  await add("beta", 2);
  for (const name of ["repo.acme", "repo.beta"]) await p.sees(name, "first");
  p.write("2", "second");
  await eventually(() => expect(run.lines()).toMatchObject([{ event: "change", watch: "repo.beta" }]));
  expect(await run.end()).toBe(0);
}

test("a template's instances run on files", async () => {
  const p = guarded({});
  await instancesRun(p, "run", "repo");
  p.write("1", "third");
  await p.ok("disarm", "repo.beta");
  expect(await p.json("run", "--once", "--now")).toMatchObject({ event: "change", watch: "repo.acme" });
  expect((await p.ctl("run", "repo.beta", "--once")).code).toBe(1);
  await p.ok("arm", "repo.beta");
  await p.ok("run", "repo.beta", "--once");
  expect(await p.ctl("disarm", "repo")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("template"),
  });
});

test("a store that cannot be used is a clear error, with no password", async () => {
  const url = `postgres://watch:${PASSWORD}@127.0.0.1:${await freePort()}/postgres`;
  const p = guarded({ DB: url });
  const refusals = [
    [["status", "--store", url], "name of a variable"],
    [["move", "a", "--to", `postgres:${url}`], "name of a variable"],
    [["status", "--store", "postgres:NOT_SET"], "NOT_SET is not set"],
    [["status", ...DB], "Cannot use the database"],
    [["fleet", "worker"], "Add --store"],
  ];
  for (const [args, words] of refusals)
    expect(await p.ctl(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
  expect((await p.ok("hook", "--dir", ".", ...DB)).stdout).toContain("unsafe");
});

describe.skipIf(!hasPostgres)("on Postgres (skipped where it is not installed)", () => {
  let server;
  beforeAll(async () => {
    server = await startPostgres();
  });
  afterAll(() => server.remove());
  const onDatabase = () => guarded({ DB: server.url, WATCH_STORE: "postgres:DB" });

  test("a worker takes up a new runbook, and the commands work with nothing under .kit", async () => {
    const p = onDatabase();
    p.write("state", "BUILDING");
    const worker = p.start("fleet", "worker", "--json");
    await p.ok("arm", "deploy", "--probe", "cat state", "--every", "0.2", "--force");
    await p.sees("deploy", "BUILDING");
    p.write("state", "a\0b'); DROP SCHEMA watch CASCADE; --");
    await eventually(() => expect(worker.lines()).toMatchObject([{ event: "change", watch: "deploy" }]));
    expect(worker.lines()[0].changes[0].to).toContain("b'); DROP SCHEMA");

    await p.ok("ledger", "add", "deploy", ...TRAP);
    expect((await p.ok("ledger", "prompt", "deploy")).stdout).toContain(
      "watchctl ledger show deploy --store postgres:DB",
    );
    expect((await p.ok("hook", "--dir", ".")).stdout).toContain("--store postgres:DB");
    await p.ok("brief", "deploy");
    const steps = p.read(".claude/loop.md").match(/`watchctl [^`]*`/g);
    expect(steps).toContain("`watchctl pass begin deploy --store postgres:DB`");
    for (const step of steps) expect(step).toContain("--store postgres:DB");
    const { id } = (await p.ctl("ping", "send", "deploy", ...ASK, "--json")).lines()[0];
    await p.ok("ping", "answer", "deploy", id, "--option", "yes");
    await eventually(() => expect(worker.lines().at(-1).event).toBe("answer"));
    expect(await worker.end()).toBe(0);

    expect(JSON.stringify((await p.json("pass", "begin", "deploy")).standing)).toContain("cache");
    await p.ok("pass", "end", "deploy");
    await p.ok("status", "deploy", "--html", "page.html");
    expect(p.read("page.html")).toContain("Warming the cache");
    expect((await p.ok("report", "deploy")).stdout).toContain("DROP SCHEMA");
    expect(await p.json("measure", "deploy")).toHaveProperty("trust");
    expect(await p.json("disarm", "deploy")).toEqual({ disarmed: ["deploy"] });
    expect(existsSync(join(p.dir, ".kit"))).toBe(false);
    expect(JSON.stringify(p.files())).not.toContain(PASSWORD);
  });

  test("a template's instances run on a worker", () => instancesRun(onDatabase(), "fleet", "worker"));

  test.skipIf(!hasRedis)("a worker keeps its queue in Redis (skipped without it)", async () => {
    const redis = await startRedis("--user", "queue", "on", `>${PASSWORD}`, "~*", "&*", "+@all");
    onTestFinished(redis.remove);
    const p = guarded({
      DB: server.url,
      WATCH_STORE: "postgres:DB",
      QUEUE: redis.url.replace("//", `//queue:${PASSWORD}@`),
    });
    p.write("state", "ONE");
    await p.arm("queued");
    const worker = p.start("fleet", "worker", "--redis", "QUEUE", "--json");
    await p.sees("queued", "ONE");
    p.write("state", "TWO");
    await eventually(() => expect(worker.lines()).toMatchObject([{ changes: [{ to: "TWO" }] }]));
    expect(String(execFileSync("redis-cli", ["-u", redis.url, "keys", "*"]))).toContain("watch:watches-");
    expect(await worker.end()).toBe(0);
  });

  test("a watch moves there and back with its ledger, register and open ask", async () => {
    const p = guarded({ DB: server.url });
    p.write("state", "ONE");
    await p.arm("site");
    await p.ok("run", "--once");
    await p.ok("ledger", "add", "site", ...TRAP);
    await p.ok("intervene", "site", "--action", "restart", "--limit", "1", "--per", "1h", "--", "true");
    const { id } = (await p.ctl("ping", "send", "site", ...ASK, "--json")).lines()[0];
    const ledger = p.read(".kit/watch/site/ledger.md");

    await p.ok("move", "site", "--to", "postgres:DB");
    expect((await p.ok("ledger", "export", "site", ...DB)).stdout).toBe(ledger);
    expect((await p.ctl("run", "site", "--once")).code).toBe(1);
    expect((await p.ctl("move", "site", "--to", "postgres:DB")).code).toBe(1);
    p.write("state", "TWO");
    const worker = p.start("fleet", "worker", ...DB, "--json");
    await eventually(() =>
      expect(worker.lines().flatMap((wake) => wake.changes)).toMatchObject([{ from: "ONE", to: "TWO" }]),
    );
    expect(await worker.end()).toBe(0);

    await p.ok("move", "site", ...DB, "--to", "files");
    expect((await p.ctl("run", "site", "--once", ...DB)).code).toBe(1);
    const again = await p.ctl(
      "intervene",
      "site",
      "--action",
      "restart",
      "--limit",
      "1",
      "--per",
      "1h",
      "--",
      "true",
    );
    expect(again.code).toBe(1);
    await p.ok("ping", "answer", "site", id, "--option", "yes");
    expect(await p.json("run", "site", "--once")).toMatchObject({ event: "answer" });
  });

  test("a ledger is edited by hand, unless that would undo a later change", async () => {
    const p = onDatabase();
    const exported = async () => (await p.ok("ledger", "export", "notes")).stdout;
    const load = (text) => {
      p.write("edit.md", text);
      return p.ctl("ledger", "import", "notes", "edit.md", "--by", "operator", "--json");
    };
    await p.ok("ledger", "add", "notes", ...TRAP);
    const old = await exported();
    await p.ok(
      "ledger",
      "add",
      "notes",
      "--class",
      "prohibition",
      "--key",
      "friday",
      "--text",
      "Never deploy on Friday.",
    );
    const fresh = await exported();
    expect(await load(old.replace("Warming", "Heating"))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("friday"),
    });
    expect((await load("not a ledger")).code).toBe(2);

    const edited = fresh.replace("on Friday", "on Monday");
    expect((await load(edited)).lines()).toEqual([{ imported: true, retired: ["friday"] }]);
    expect(await exported()).toBe(edited);
  });
});
