import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { orThrow } from "@watch/core";
import { armWatch, defineWatch, readStatus, startWatch } from "@watch/runtime";
import { fileStore } from "@watch/runtime/node";
import { expect, onTestFinished, test } from "vitest";
import { eventually } from "../../repo-checks/test/eventually.ts";
import { postgresStore, startWorker } from "../src/index.ts";
import { hasPostgres, startPostgres } from "./servers.ts";

/** Workers keep real time, so times, and the ids made from them, are all that may differ. */
const timeless = (value) =>
  JSON.stringify(value, null, 1)
    .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, "TIME")
    .replace(/\b\d{13}\b/g, "TIME")
    .replace(/\bsvc-[a-z0-9]{8}\b/g, "svc-ID");

/** A service goes down, is restarted in vain, is asked about, and recovers. */
async function play(store, start) {
  let state = "UP";
  const [wakes, pings] = [[], []];
  const runbook = defineWatch({
    name: "svc",
    every: "100ms",
    checks: { svc: () => state },
    sinks: [{ name: "chat", send: (message) => void pings.push(message) }],
    async act(pass) {
      if (pass.board.svc.value !== "DOWN\0") return pass.resolve("down");
      const { outcome } = await pass.intervene({ action: "restart", limit: 1, per: "6h" }, () => undefined);
      if (outcome === "done") return;
      pass.record({ class: "trap", key: "restart", text: "A restart does not help." });
      pass.ping({ key: "down", ask: "It is down. Take over?", evidence: [pass.board.svc] });
    },
  });
  const settled = (counts) =>
    eventually(async () => {
      expect([wakes.length, pings.length]).toEqual(counts);
      expect(orThrow(await readStatus("svc", { store })).pendingWake).toBeNull();
    });

  await armWatch(runbook, { store });
  const running = orThrow(await start(runbook, { store, onWake: (wake) => wakes.push(wake) }));
  onTestFinished(() => running.stop());
  await settled([1, 0]);
  state = "DOWN\0";
  await settled([3, 1]);
  state = "MENDED";
  await settled([4, 2]);
  await running.stop();
  const ledger = (await store.load("svc", "ledger.md")).text.split("\n");
  return timeless({ wakes, pings, ledger });
}

test.skipIf(!hasPostgres)(
  "a scenario gives the same wakes, pings and ledger on files and on the fleet (skipped without Postgres)",
  async () => {
    const postgres = await startPostgres(["fsync=off"]);
    onTestFinished(postgres.remove);
    const dir = mkdtempSync(join(tmpdir(), "watch-parity-"));
    onTestFinished(() => rmSync(dir, { recursive: true }));
    const store = postgresStore({ url: postgres.url });
    onTestFinished(() => store.close());

    const onFiles = await play(fileStore(dir), startWatch);
    // So short a shift hands the watch back between any two steps.
    const onFleet = await play(store, (runbook, options) =>
      startWorker({ ...options, runbooks: [runbook], shift: "50ms" }),
    );
    expect(onFiles).toContain("A restart does not help.");
    expect(onFleet).toBe(onFiles);
  },
);
