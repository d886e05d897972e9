import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, project } from "./project.ts";

const NO_ROLLBACK = {
  class: "prohibition",
  key: "no-rollback",
  text: "Do not roll back.",
  forbids: ["rollback"],
};
const REFUSED = { outcome: "refused", code: "prohibition", by: "no-rollback" };

/** A project whose `deploy` watch has these parts in its JSON runbook. */
function watching(parts = {}) {
  const app = project();
  const define = (given) =>
    app.write(
      "watches/deploy.watch.json",
      JSON.stringify({ every: "100ms", checks: { deploy: { file: "state" } }, ...given }),
    );
  app.write("state", "v2");
  define(parts);
  return {
    ...app,
    define,
    intervene: (...flags) => app.json("intervene", "deploy", "--action", ...flags),
    async running(...flags) {
      const running = app.start("run", "--json", ...flags);
      await eventually(async () => expect((await app.json("status")).watches[0].health).toBe("alive"));
      return running;
    },
  };
}
const TOUCH = ["--", "touch", "ran"];

test("a declared prohibition binds although its key is taken, and the clash is reported", async () => {
  const app = watching();
  const line = ["--class", "prohibition", "--key", "no-rollback", "--text", "Careful with rollbacks."];
  expect(await app.ctl("ledger", "add", "deploy", ...line)).toMatchObject({ code: 0 });
  app.define({ standing: [NO_ROLLBACK] });
  expect(await app.intervene("rollback", ...TOUCH)).toMatchObject(REFUSED);
  expect(app.files()).not.toHaveProperty("ran");
  expect((await app.json("status", "deploy")).watches[0].warnings.join()).toContain("no-rollback");
});

test("a prohibition that is added while an older run is up binds that process too", async () => {
  const app = project();
  const runbook = (standing) => `import { writeFileSync } from "node:fs";
    import { file } from "@watch/probe/node";
    import { defineWatch } from "@watch/runtime";
    export default defineWatch({
      name: "deploy", every: "100ms", checks: { deploy: file("state") }, standing: ${JSON.stringify(standing)},
      async act(pass) {
        if (pass.board.deploy.text !== "ERROR") return writeFileSync("started", "");
        const result = await pass.intervene({ action: "rollback" }, () => writeFileSync("ran", ""));
        writeFileSync("result", JSON.stringify(result));
      },
    });`;
  app.write("state", "READY");
  app.write("watches/deploy.watch.js", runbook([]));
  app.start("run");
  await eventually(() => app.read("started"));
  app.write("watches/deploy.watch.js", runbook([NO_ROLLBACK]));
  expect(await app.json("intervene", "deploy", "--action", "rollback", ...TOUCH)).toMatchObject(REFUSED);
  app.write("state", "ERROR");
  expect(await eventually(() => JSON.parse(app.read("result")))).toMatchObject(REFUSED);
  expect(app.files()).not.toHaveProperty("ran");
});

test("the main checkout's prohibition binds in a linked worktree", async () => {
  const app = watching();
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
      cwd: app.dir,
      stdio: "pipe",
    });
  git("init");
  git("add", "watches", "state");
  git("commit", "--no-gpg-sign", "-m", "Watch the deploy");
  const linked = project();
  git("worktree", "add", join(linked.dir, "tree"));
  await app.ctl(
    "ledger",
    "add",
    "deploy",
    ..."--class prohibition --key no-rollback --forbids rollback --text Never.".split(" "),
  );
  const intervene = (action) =>
    linked.json("--dir", "tree", "intervene", "deploy", "--action", action, ...TOUCH);
  expect(await intervene("rollback")).toMatchObject(REFUSED);
  expect(linked.files()).not.toHaveProperty(["tree/ran"]);
  expect(await intervene("restart")).toMatchObject({ outcome: "done" });
  expect(linked.files()).toHaveProperty(["tree/ran"]);
});

test("forbidding `roll back` refuses its other spellings, and warns of a near miss", async () => {
  const app = watching({ standing: [{ ...NO_ROLLBACK, forbids: ["roll back"] }] });
  for (const action of ["rollback", "rollBack"])
    expect(await app.intervene(action, ...TOUCH)).toMatchObject(REFUSED);
  expect(app.files()).not.toHaveProperty("ran");
  expect(await app.intervene("rollback-api", ...TOUCH)).toMatchObject({
    outcome: "done",
    warnings: [expect.stringContaining("no-rollback")],
  });
});

test("a declared subject is known in any case, and another is refused with the list", async () => {
  const app = watching({ actions: { restart: { command: 'echo "$1" >> ran', subjects: ["api", "web"] } } });
  expect(await app.intervene("restart", "--subject", "API")).toMatchObject({ outcome: "done" });
  expect(await app.intervene("restart", "--subject", "prod/api")).toMatchObject({
    outcome: "refused",
    reason: expect.stringMatching(/\bapi\b.*\bweb\b/),
  });
  expect(app.read("ran")).toBe("api\n");
});

test("a forbidden command is refused under any label", async () => {
  const app = watching({
    standing: [{ class: "prohibition", key: "keep", text: "Keep the data.", commands: ["rm data"] }],
  });
  app.write("data/db", "rows");
  app.write("scratch", "");
  for (const command of [
    ["rm", "-rf", "./data/"],
    ["rm", "data/db"],
    ["sh", "-c", "rm -rf data/*"],
  ])
    expect(await app.intervene("cleanup", "--", ...command)).toMatchObject({
      outcome: "refused",
      by: "keep",
    });
  expect(app.read("data/db")).toBe("rows");
  expect((await app.ctl("pass", "begin", "deploy")).stdout).toContain("forbids the commands rm data");
  expect(await app.intervene("cleanup", "--", "rm", "scratch")).toMatchObject({ outcome: "done" });
});

test("a yes outlives a restart and allows one run, and the next is asked afresh", async () => {
  const app = watching({ actions: { rollback: { command: "echo once >> ran", approval: true } } });
  const first = await app.running("--ack");
  const asked = await app.intervene("rollback");
  expect(asked).toMatchObject({ outcome: "refused", code: "awaiting-approval" });
  expect(await app.ctl("ping", "answer", "deploy", asked.ping, "--option", "yes")).toMatchObject({ code: 0 });
  await first.end("SIGKILL");

  await app.running("--ack");
  expect((await app.json("pass", "begin", "deploy")).answers).toMatchObject([{ option: "yes" }]);
  expect(await app.intervene("rollback")).toMatchObject({ outcome: "done" });
  await app.ctl("pass", "end", "deploy");

  await app.ctl("pass", "begin", "deploy");
  const again = await app.intervene("rollback");
  expect(again).toMatchObject({ code: "awaiting-approval", ping: expect.any(String) });
  expect(again.ping).not.toBe(asked.ping);
  expect(app.read("ran")).toBe("once\n");
});
