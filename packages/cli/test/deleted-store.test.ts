import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { armed } from "./deploy-watch.ts";
import { eventually } from "./project.ts";

const LEDGER = ".kit/watch/deploy/ledger.md";

/** A watch that runs in a git repository, and forbids a rollback. */
async function running() {
  const pings = [];
  const server = createServer(async (request, response) => {
    pings.push(await text(request));
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  vi.stubEnv("HOOK_URL", `http://127.0.0.1:${server.address().port}/`);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.close();
  });
  const app = await armed("--sink", "webhook:HOOK_URL");
  const git = (...args) => execFileSync("git", args, { cwd: app.dir });
  git("init", "-q");
  git("add", "-f", "watches", "state", "node_modules");
  const owner = app.start("run", "deploy");
  await app.sees("BUILDING");
  const forbid = (action) =>
    app.ctl(
      ..."ledger add deploy --class prohibition --text Never.".split(" "),
      "--key",
      `no-${action}`,
      "--forbids",
      action,
    );
  await forbid("rollback");
  const told = () => eventually(() => expect(pings.pop()).toContain("were deleted"));
  return { ...app, git, owner, forbid, pings, told };
}

test("after git clean, every prohibition still binds, the operator is told, and the watch goes on with one owner", async () => {
  const app = await running();
  app.write(LEDGER, app.read(LEDGER).replace("### Prohibitions\n", "$&- Never.\n  - forbids: scale\n"));
  await app.forbid("restart");
  app.git("clean", "-xfd");
  await app.told();

  for (const action of ["rollback", "scale", "restart"])
    expect(await app.intervene(`--action ${action}`, "touch", "ran")).toMatchObject({ outcome: "refused" });
  expect(existsSync(join(app.dir, "ran"))).toBe(false);
  expect((await app.ctl("run", "deploy")).stderr).toContain("already running");
  app.write("state", "READY\n");
  await app.sees("READY");
  expect(app.pings).toEqual([]);

  app.git("clean", "-xfd");
  await app.told();
  expect(await app.intervene("--action scale", "true")).toMatchObject({ outcome: "refused" });
  await app.ctl("disarm", "deploy");
  await app.owner.exited;
});

test("a ledger begun afresh before the owner notices is joined to the old one", async () => {
  const app = await running();
  await eventually(async () =>
    expect(await app.intervene("--action look", "true")).toMatchObject({ code: 0 }),
  );
  app.owner.child.kill("SIGSTOP");
  app.git("clean", "-xfd");
  await app.forbid("restart");
  app.owner.child.kill("SIGCONT");
  await app.told();
  for (const action of ["rollback", "restart"])
    expect(await app.intervene(`--action ${action}`, "true")).toMatchObject({ outcome: "refused" });
});

test("an owner that was replaced meanwhile stops, and leaves its prohibitions to the new one", async () => {
  const app = await running();
  await app.intervene("--action look", "true");
  app.owner.child.kill("SIGSTOP");
  rmSync(join(app.dir, ".kit"), { recursive: true });
  const second = app.start("run", "deploy");
  await app.sees("BUILDING");
  app.owner.child.kill("SIGCONT");
  await app.owner.exited;
  expect(await app.intervene("--action rollback", "true")).toMatchObject({ outcome: "refused" });
  expect(second.child.exitCode).toBeNull();
});
