import { EventEmitter, once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { orThrow } from "@watch/core";
import { consoleSink } from "@watch/ping/sinks";
import { wakeText } from "@watch/probe";
import { type JournalLine, readStatus } from "@watch/runtime";
import { fileStore, startWatch } from "@watch/runtime/node";
import { deployServer } from "./deploy-server.ts";

const server = await deployServer();
Object.assign(process.env, { CI_URL: server.url, DEPLOY_EVERY: "50ms", DEPLOY_SETTLE: "3s" });
const { default: deploy } = await import("../watches/deploy.watch.ts");
const dir = mkdtempSync(join(tmpdir(), "deploy-watch-"));
const store = fileStore(dir);

const scene = (text: string) => console.log(`\n# ${text}`);
const say = (label: string, text: string) =>
  console.log(`  ${label.padEnd(9)}${text.replaceAll("\n", `\n${" ".repeat(11)}`)}`);
const runbook = { ...deploy, sinks: [consoleSink({ write: (text) => say("ping", text) })] };

const journal = new EventEmitter();
const heard = (event: JournalLine["event"]) => once(journal, event);
function narrate(line: JournalLine) {
  if (line.wake) say("wake", wakeText(line));
  if (line.event === "baseline") say("baseline", `${line.state}`);
  if (line.event === "repeat") say("repeat", `${line.state}, seen ${line.seen} times: no wake`);
  if (line.event === "intervention") say(line.outcome, line.reason ?? line.action);
  journal.emit(line.event);
}
const start = async () => orThrow(await startWatch(runbook, { store, dir, onEvent: narrate }));

scene("A deploy is building while a migration runs. The watch polls it every 50 ms.");
let [watch] = await Promise.all([start(), heard("pass")]);

scene("The deploy fails. A prohibition forbids the rollback, so the operator is asked.");
server.ci.state = "ERROR";
await heard("delivered");

scene("It flaps between states that are already known.");
for (let flap = 0; flap < 2; flap++) {
  await server.blip("BUILDING");
  await heard("repeat");
  await server.polled(3);
}

scene("The watch is stopped, and started again from its files.");
await watch.stop();
const told = await status();
watch = await start();
await server.polled(10);
const resumed = await status();
say("resumed", `${resumed.wakes - told.wakes} new wakes, ${resumed.openPings.length} ask still open`);

scene("The deploy builds again, and this time it lasts. After 3 s that is news, though the state is known.");
server.ci.state = "BUILDING";
await heard("delivered");
await watch.stop();
server.close();

const { polls, wakes } = await status();
scene(
  `polls ${polls} · wakes ${wakes} · rollbacks ${server.ci.rollbacks}. A successor needs only this ledger:\n`,
);
console.log(readFileSync(join(dir, ".kit/watch/deploy/ledger.md"), "utf8"));
rmSync(dir, { recursive: true });

async function status() {
  return orThrow(await readStatus("deploy", { store }));
}
