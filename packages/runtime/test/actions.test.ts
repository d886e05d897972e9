import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { record, retire } from "@watch/core";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import * as z from "zod";
import { armWatch, defineWatch, editLedger, guardCall, intervene } from "../src/index.ts";
import { nodeHost } from "../src/node.ts";
import { never, rig, START, started } from "./rig.ts";

const call = async (svc, ...given) => (await intervene(svc.runbook, ...given, svc.run))._unsafeUnwrap();
const prohibition = (more) => ({
  class: "prohibition",
  key: "no-rollback",
  text: "Do not roll back.",
  ...more,
});
const add = (svc, line) => editLedger("svc", (ledger) => record(ledger, line, START), svc.run);

function project() {
  const dir = mkdtempSync(join(tmpdir(), "watch-actions-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return dir;
}

describe("a declared action", () => {
  test("that a stop interrupted is told once, and runs again when its line is retired", async () => {
    const run = vi.fn().mockImplementationOnce(never);
    const act = async (pass) => pass.board.svc.value !== "UP" && pass.intervene({ action: "restart" });
    const svc = await started({ actions: { restart: { run } }, act });
    await svc.become("DOWN");
    await svc.restart();
    await svc.become("WORSE", "3h");
    expect(svc.sent).toMatchObject([
      { type: "report", body: expect.stringMatching(/^restart was interrupted.* intervention:restart /) },
    ]);
    expect(run).toHaveBeenCalledTimes(1);

    const line = "intervention:restart";
    await editLedger("svc", (ledger) => retire(ledger, line, { by: "operator" }, START), svc.run);
    await svc.become("WORST");
    expect(run).toHaveBeenCalledTimes(2);
    expect([svc.sent.length, (await svc.status()).openPings]).toEqual([1, []]);
  });

  test("runs with its subject as declared, its checked input and the deps", async () => {
    const run = vi.fn(() => "scaled");
    const input = z.object({ replicas: z.number().default(2) });
    const svc = await rig({
      actions: { scaleUp: { subjects: ["api", "web"], input, run } },
      deps: () => "client",
    });
    expect(await call(svc, { action: "Scale-up", subject: "API", input: {} })).toMatchObject({
      outcome: "done",
      value: "scaled",
    });
    expect(run.mock.calls).toMatchObject([[{ subject: "api", input: { replicas: 2 }, deps: "client" }]]);
    expect(svc.events("intervention").at(-1)).toMatchObject({ action: "scaleUp", subject: "api" });
  });

  test.each([
    [{ action: "reboot" }, "Use one of: restart, flush."],
    [{ action: "restart", subject: "prod/api" }, "Use one of: api, web."],
    [{ action: "restart" }, "needs a subject"],
    [{ action: "flush", subject: "api" }, "takes no subject"],
  ])("refuses %j, and says what it takes", async (given, fix) => {
    const run = vi.fn();
    const svc = await rig({ actions: { restart: { subjects: ["api", "web"], run }, flush: { run } } });
    expect(await call(svc, given)).toMatchObject({
      outcome: "refused",
      code: "unknown-action",
      reason: expect.stringContaining(fix),
    });
    expect(run).not.toHaveBeenCalled();
  });

  test.each(["flush", "cleanup"])("lets no caller bring work of its own, as %s", async (action) => {
    const work = vi.fn();
    const svc = await rig({ actions: { flush: { run: work } } });
    expect((await call(svc, { action }, work)).code).toBe("unknown-action");
    expect(work).not.toHaveBeenCalled();
  });

  test("keeps its limit whatever the caller says", async () => {
    const svc = await rig({ actions: { flush: { limit: 1, per: "1h", run() {} } } });
    await call(svc, { action: "flush" });
    expect((await call(svc, { action: "flush", limit: 99, per: "1s", again: true })).code).toBe("limit");
  });

  test("keeps its one-way door whatever the caller says", async () => {
    const run = vi.fn();
    const svc = await rig({
      actions: {
        purgeQueue: { run },
        stop: { removes: "the cron", afterwards: "the cron", run },
        drop: { afterwards: "the sync job", run },
      },
    });
    expect((await call(svc, { action: "purgeQueue", oneWay: false })).code).toBe("one-way-door");
    expect((await call(svc, { action: "stop", afterwards: "me", final: { approvedBy: "me" } })).code).toBe(
      "one-way-door",
    );
    expect((await call(svc, { action: "drop" })).outcome).toBe("done");
  });

  test.each(["remove", "drop", "destroy", "terminate", "purge"])(
    "named %s is a one-way door, which an undeclared one is not",
    async (action) => {
      const run = vi.fn();
      expect((await call(await rig({ actions: { [action]: { run } } }), { action })).code).toBe(
        "one-way-door",
      );
      expect(run).not.toHaveBeenCalled();
      expect((await call(await rig(), { action }, run)).outcome).toBe("done");
    },
  );

  test("throws for input that does not fit, and runs nothing", async () => {
    const run = vi.fn();
    const svc = await rig({ actions: { scale: { input: z.object({ replicas: z.number() }), run } } });
    const result = await intervene(svc.runbook, { action: "scale", input: { replicas: "many" } }, svc.run);
    expect([result.error.code, run.mock.calls]).toEqual(["bad-intervention", []]);
  });

  test("gives its command the input as data, never as shell text", async () => {
    const dir = project();
    const note = {
      subjects: ["a b"],
      input: z.string(),
      command: 'printf "%s|%s" "$1" "$WATCH_INPUT" | tee note',
    };
    const svc = await rig({ actions: { note } }, { host: nodeHost(dir) });
    const input = "$(touch owned); `touch owned`";
    expect((await call(svc, { action: "note", subject: "a b", input })).value).toBe(`a b|"${input}"`);
    expect([readFileSync(join(dir, "note"), "utf8").length > 0, existsSync(join(dir, "owned"))]).toEqual([
      true,
      false,
    ]);
  });

  test("fails with the end of its command's output", async () => {
    const svc = await rig(
      { actions: { flush: { command: "echo no such cache >&2; exit 3" } } },
      { host: nodeHost(project()) },
    );
    expect(await call(svc, { action: "flush" })).toEqual({
      outcome: "failed",
      reason: "The command ended with 3. no such cache",
    });
  });

  test("is refused when its command is forbidden, with its subject filled in", async () => {
    const actions = { clean: { subjects: ["data", "tmp"], command: 'rm -rf "$1"' } };
    const svc = await rig(
      { actions, standing: [prohibition({ commands: ["rm data"] })] },
      { host: nodeHost(project()) },
    );
    expect((await call(svc, { action: "clean", subject: "data" })).by).toBe("no-rollback");
    expect((await call(svc, { action: "clean", subject: "tmp" })).outcome).toBe("done");
  });

  test.each([
    [{ flush: {} }, /either `run` or a `command`/],
    [{ flush: { command: "x", limit: 1 } }, /a limit and its period/],
    [{ flush: { command: "x", approval: { on: ["nope"] } } }, /"nope" is not a check/],
    [{ flush: { command: "x", commands: [" "] } }, /commands\.0/],
    [{ rollBack: { command: "x" }, "roll-back": { command: "y" } }, /another spelling/],
  ])("that is wrong throws at load: %j", (actions, message) => {
    expect(() => defineWatch({ name: "svc", actions })).toThrow(message);
  });
});

describe("the guard", () => {
  test("judges the command that work says it runs, whatever its label", async () => {
    const work = vi.fn();
    const svc = await rig({ standing: [prohibition({ commands: ["rm data"] })] }, { host: { dir: "/app" } });
    for (const command of [["rm", "-rf", "./data/"], ["rm", "data/db"], "rm -rf data/*"])
      expect((await call(svc, { action: "cleanup", command }, work)).by).toBe("no-rollback");
    expect(work).not.toHaveBeenCalled();
  });

  test("allows neither an action nor a host's call while the ledger cannot be read", async () => {
    const work = vi.fn();
    const svc = await started({ standing: [prohibition({ forbids: ["rollback"] })] });
    await svc.stop();
    await svc.edit("ledger.md", () => "");
    const ran = await intervene(svc.runbook, { action: "restart" }, work, svc.run);
    const judged = await guardCall(svc.runbook, { command: "make deploy" }, svc.run);
    expect([ran.value?.code, judged.error?.code, work.mock.calls]).toEqual([
      "damaged-ledger",
      "damaged-ledger",
      [],
    ]);
  });

  test("takes subjects that are not declared exactly as they are spelt", async () => {
    const svc = await rig();
    const restart = async (subject) =>
      (await call(svc, { action: "restart", subject, limit: 1, per: "1h" }, () => {})).outcome;
    expect([await restart("api"), await restart("API"), await restart("api")]).toEqual([
      "done",
      "done",
      "refused",
    ]);
  });

  test("warns of a near miss, which runs", async () => {
    const svc = await rig({ standing: [prohibition({ forbids: ["rollback"] })] });
    expect(await call(svc, { action: "rollback-api" }, () => {})).toMatchObject({
      outcome: "done",
      warnings: [expect.stringContaining("no-rollback")],
    });
  });

  test("measures a condition for a host's call, and journals a denial", async () => {
    let migrating = true;
    const standing = [prohibition({ commands: ["kubectl delete"], while: "migrating" })];
    const svc = await rig({ standing, conditions: { migrating: () => migrating } });
    const decide = async () =>
      (await guardCall(svc.runbook, { command: "kubectl delete pod db" }, svc.run)).value.decision;
    expect(await decide()).toBe("deny");
    migrating = false;
    expect(await decide()).toBe("allow");
    expect(svc.events("refused")).toMatchObject([{ what: "kubectl delete pod db", code: "prohibition" }]);
  });
});

describe("a declared prohibition", () => {
  const standing = [prohibition({ forbids: ["rollback"] })];
  const rollBack = async (svc) => (await call(svc, { action: "rollback" }, () => {})).outcome;

  test("binds although its key is taken, and the clash is reported until it is over", async () => {
    const svc = await rig({ standing });
    await add(svc, prohibition());
    expect(await rollBack(svc)).toBe("refused");
    expect(svc.events("warning")).toMatchObject([{ reason: expect.stringContaining("no-rollback") }]);
    expect((await svc.status()).warnings).toEqual([expect.stringContaining("no-rollback")]);

    await editLedger("svc", (ledger) => retire(ledger, "no-rollback", { by: "operator" }, START), svc.run);
    expect([await rollBack(svc), (await svc.status()).warnings]).toEqual(["refused", []]);
    expect(await svc.text("ledger.md")).toContain("forbids: rollback");
  });

  test("is not retired by a process with an older runbook, but is by a newer one", async () => {
    const outcomes = [];
    const act = async (pass) =>
      pass.changes.svc && outcomes.push((await pass.intervene({ action: "rollback" }, () => {})).outcome);
    const old = await started({ act });
    const edited = (more) => ({
      ...old,
      runbook: defineWatch({ name: "svc", every: "1m", checks: old.runbook.checks, ...more }),
    });
    const newer = edited({ standing });
    await armWatch(newer.runbook, old.run);
    expect(await rollBack(newer)).toBe("refused");
    await old.become("DOWN");
    await old.restart();
    expect([outcomes, await rollBack(old)]).toEqual([["refused"], "refused"]);
    expect(await rollBack(edited({}))).toBe("done");
  });
});

test("status warns of a prohibition that names no declared action", async () => {
  const svc = await started({
    actions: { rollback: { run() {} } },
    standing: [prohibition({ forbids: ["revert", "roll back"] })],
  });
  expect((await svc.status()).warnings).toEqual([expect.stringContaining('no-rollback forbids "revert"')]);
});
