import { fork } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { linesOf, parseLedger } from "@watch/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { eventually } from "../../repo-checks/test/eventually.ts";
import { simulate } from "../src/index.ts";
import { runbookWith } from "./parity-runbook.mjs";

async function simulated() {
  const sim = await simulate(runbookWith(vi.fn()), { checks: { deploy: "BUILDING" } });
  sim.set({ deploy: "ERROR" });
  await sim.trigger();
  await sim.advance("1s");
  await sim.trigger();
  await sim.crash();
  await sim.answer("failed", { option: "yes" });
  sim.set({ deploy: "READY" });
  await sim.advance("1s");
  await sim.trigger();
  return { wakes: sim.wakes, pings: sim.pings, ledger: sim.ledger };
}

async function real() {
  const dir = mkdtempSync(join(tmpdir(), "parity-"));
  const heard = [];
  const all = (kind) => heard.flatMap((item) => item[kind] ?? []);
  const journaled = (event) => all("line").filter((line) => line.event === event).length;
  const until = (holds) => eventually(() => expect(holds(), String(holds)).toBe(true));
  let child;
  const start = async () => {
    const before = all("ready").length;
    child = fork(new URL("parity-process.mjs", import.meta.url), { cwd: dir, execArgv: [] });
    child.on("message", (item) => heard.push(item));
    await until(() => all("ready").length > before);
  };
  const kill = () => child.kill("SIGKILL") && once(child, "exit");
  onTestFinished(async () => {
    await kill();
    rmSync(dir, { recursive: true });
  });
  const poll = (state) => {
    writeFileSync(join(dir, "state"), state);
    child.send({});
  };
  const ledgerText = () => readFileSync(join(dir, ".kit/watch/deploy/ledger.md"), "utf8");

  writeFileSync(join(dir, "state"), "BUILDING");
  await start();
  await until(() => journaled("pass") === 1);
  poll("ERROR");
  await until(() => journaled("pass") >= 2);
  poll("ERROR");
  await until(() => journaled("delivered") === 1);
  await kill();
  await start();
  child.send({ answer: all("message")[0].id });
  await until(() => ledgerText().includes("The operator said yes."));
  poll("READY");
  await until(() => journaled("delivered") === 2 && !ledgerText().includes("ping:failed"));

  expect([existsSync(join(dir, "rolled-back")), existsSync(join(dir, "purged"))]).toEqual([true, false]);
  const ledger = linesOf(parseLedger(ledgerText())._unsafeUnwrap());
  return { wakes: all("line").filter((line) => line.wake), pings: all("message"), ledger };
}

/** Only times may differ, and the ids and ages that are made from them. */
const timeless = (told) =>
  JSON.parse(
    JSON.stringify(told)
      .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, "TIME")
      .replace(/deploy-[a-z0-9]{8}-/g, "deploy-")
      .replace(/opened [^.]*\./g, "opened."),
  );

test("a real process on real files has the same wakes, pings and ledger lines as the simulator", async () => {
  const expected = await simulated();
  expect(expected.wakes.map(({ event }) => event)).toEqual([
    "start",
    "change",
    "outcome",
    "answer",
    "change",
  ]);
  expect(expected.pings.map(({ type }) => type)).toEqual(["ask", "recovery"]);
  expect(timeless(await real())).toEqual(timeless(expected));
});
