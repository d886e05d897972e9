import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, onTestFinished, test, vi } from "vitest";
import { fileStore } from "../src/node/file-store.ts";
import { started } from "./rig.ts";

// No power is lost here, so flushing would only take time.
vi.mock("node:fs", async (original) => {
  const real = await original();
  const writeFileSync = (file, data, options) => real.writeFileSync(file, data, { ...options, flush: false });
  return { ...real, writeFileSync, fsyncSync() {} };
});

/** WATCH_SOAK=full polls every two minutes, and not every six hours. */
const MINUTES = process.env.WATCH_SOAK === "full" ? 2 : 360;
const KIB = 1024;

function heapUsed() {
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
  return process.memoryUsage().heapUsed;
}

test("thirty days of flapping leave the files bounded and memory flat", { timeout: 900_000 }, async ({
  annotate,
}) => {
  const dir = fs.mkdtempSync(join(tmpdir(), "watch-soak-"));
  onTestFinished(() => fs.rmSync(dir, { recursive: true, force: true }));
  const act = (pass) => {
    const { svc } = pass.board;
    pass.record({
      class: "trap",
      key: "latest",
      source: "act",
      by: "act",
      text: `It lied about ${svc.value}.`,
    });
    if (svc.value === "UP") pass.resolve("down");
    else pass.ping({ key: "down", report: "It is down.", evidence: [svc] });
  };
  const definition = { every: `${MINUTES}m`, heartbeat: `${Math.max(60, MINUTES * 3)}m`, act };
  const watch = await started(definition, { store: fileStore(dir), onEvent: undefined });
  const size = (file) => fs.statSync(watch.store.locate("svc", file), { throwIfNoEntry: false })?.size ?? 0;

  const days = [];
  for (let day = 0, poll = 0; day < 30; day++) {
    for (let minute = 0; minute < 24 * 60; minute += MINUTES, poll++)
      await watch.become(["UP", "DOWN", "UP", `ERROR ${poll}`][poll % 4], `${MINUTES}m`);
    watch.sent.length = 0;
    days.push({
      heap: day === 14 || day === 29 ? heapUsed() : undefined,
      bookkeeping: size("bookkeeping.json"),
      ledger: size("ledger.md"),
      retired: size("retired.md"),
      journal: size("journal.jsonl") + size("journal.1.jsonl"),
    });
  }
  const { wakes, polls } = await watch.status();
  await watch.stop();

  const peak = (name) => Math.max(...days.map((day) => day[name]));
  const peaks = Object.fromEntries(
    ["bookkeeping", "ledger", "retired", "journal"].map((name) => [name, peak(name)]),
  );
  await annotate(JSON.stringify({ polls, wakes, peaks, middle: days[14], last: days[29] }));
  expect(watch.errors).toEqual([]);
  expect(wakes).toBeGreaterThan(100);
  expect(peaks.bookkeeping).toBeLessThan(256 * KIB);
  expect(peaks.ledger).toBeLessThan(32 * KIB);
  expect(days[29].ledger).toBeLessThan(days[14].ledger * 1.5);
  expect(peaks.retired).toBeLessThan(1100 * KIB);
  expect(peaks.journal).toBeLessThan(8300 * KIB);
  expect(days[29].heap - days[14].heap).toBeLessThan(2048 * KIB);
});
