import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { armed } from "./deploy-watch.ts";
import { eventually, project } from "./project.ts";

async function startSlow(app) {
  const slow = ["sh", "-c", "echo $$ > pid; exec sleep 60"];
  const running = app.start("intervene", "deploy", "--json", "--action", "restart", "--", ...slow);
  await eventually(() => expect(app.read("pid")).toMatch(/^\d+\n$/));
  return { running, pid: Number(app.read("pid")) };
}

test("after SIGKILL the outcome is unknown, until the line is retired", async () => {
  const app = await armed();
  const { running, pid } = await startSlow(app);
  const ended = running.end("SIGKILL");
  process.kill(pid, "SIGKILL");
  await ended;

  expect(await app.intervene("--action restart", "touch", "ran")).toMatchObject({
    outcome: "unknown-outcome",
    code: 1,
  });
  expect(app.files()).not.toHaveProperty("ran");
  expect((await app.ctl("status")).stdout).toContain("open intervention: intervention:restart");
  expect((await app.ctl("ledger", "retire", "deploy", "intervention:restart")).code).toBe(0);
  expect(await app.intervene("--action restart", "touch", "ran")).toMatchObject({ outcome: "done", code: 0 });
});

test("SIGTERM ends the command, and leaves the outcome unknown", async () => {
  const app = await armed();
  const { running, pid } = await startSlow(app);
  expect(await running.end()).toBe(1);
  expect(running.lines()).toMatchObject([{ outcome: "unknown-outcome" }]);
  expect(() => process.kill(pid, 0)).toThrow("ESRCH");
});

test("no shell reads the command, and one that fails or is missing has failed", async () => {
  const app = await armed();
  const approved = "--action close --approved-by operator";
  expect(await app.intervene(approved, "echo", "$HOME;", "--json")).toMatchObject({
    code: 0,
    stderr: "$HOME; --json\n",
  });
  expect(await app.intervene("--action fix", "false")).toMatchObject({ outcome: "failed", code: 1 });
  expect(await app.intervene("--action fix", "./missing")).toMatchObject({
    outcome: "failed",
    reason: expect.stringContaining("no such program"),
  });
});

test("a ledger with no runbook still guards, and does not become a watch", async () => {
  const app = project();
  const line = "--class prohibition --key no-rollback --forbids rollback --text Never.".split(" ");
  await app.ctl("ledger", "add", "notes", ...line);
  const intervene = (action) => app.json("intervene", "notes", "--action", action, "--", "true");
  expect(await intervene("rollback")).toMatchObject({ outcome: "refused" });
  expect(await intervene("restart")).toMatchObject({ outcome: "done" });
  expect(await app.json("status")).toEqual({ watches: [] });
  expect(await app.json("status", "notes")).toMatchObject({ watches: [{ name: "notes" }] });
});

test("a watch whose runbook has gone is refused, and left as it was", async () => {
  const app = await armed();
  await app.ctl("run", "--once");
  rmSync(join(app.dir, "watches"), { recursive: true });
  const before = app.files();
  const refused = await app.ctl("intervene", "deploy", "--action", "restart", "--", "touch", "ran");
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("not in watches/") });
  expect(app.files()).toEqual(before);
});
