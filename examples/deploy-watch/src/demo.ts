import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { wakeText } from "@watch/probe";
import { type JournalLine, readStatus } from "@watch/runtime";
import { fileStore, startWatch } from "@watch/runtime/node";
import { deployServer } from "./deploy-server.ts";

const server = await deployServer();
Object.assign(process.env, { DEPLOY_URL: `${server.url}/deploy`, DEPLOY_EVERY: "100ms" });
const { default: runbook } = await import("../watches/deploy.watch.ts");
const dir = mkdtempSync(join(tmpdir(), "deploy-watch-"));
const store = fileStore(dir);

function narrate(line: JournalLine) {
  if (line.wake) console.log(wakeText(line));
  if (line.event === "baseline") console.log(`  baseline: ${line.state}`);
  if (line.event === "repeat") console.log(`  repeat: ${line.state}, seen ${line.seen} times, suppressed`);
}

const watch = (await startWatch(runbook, { store, onEvent: narrate }))._unsafeUnwrap();
for (const state of ["BUILDING", "ERROR", "BUILDING", "ERROR", "BUILDING", "ERROR", "READY"]) {
  server.deploy.state = state;
  await sleep(800);
}
await watch.stop();
server.close();

const status = (await readStatus("deploy", { store }))._unsafeUnwrap();
console.log(`\npolls ${status?.polls} · wakes ${status?.wakes}\n`);
console.log(readFileSync(join(dir, ".kit/watch/deploy/ledger.md"), "utf8"));
rmSync(dir, { recursive: true });
