import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { orThrow } from "@watch/core";
import { consoleSink } from "@watch/ping/sinks";
import { wakeText } from "@watch/probe";
import { answerPing, type JournalLine, readStatus, tick } from "@watch/runtime";
import { readEvidence } from "@watch/runtime/measuring";
import { fileStore, nodeHost } from "@watch/runtime/node";
import { model } from "./model.ts";
import { supervise } from "./supervisor.ts";

const service = await supervise(41);
Object.assign(process.env, { API_URL: service.apiUrl, SUPERVISOR_URL: service.url });
const { default: api } = await import("../watches/api.watch.ts");
const dir = mkdtempSync(join(tmpdir(), "on-call-agent-"));

const scene = (text: string) => console.log(`\n# ${text}`);
const say = (label: string, text: string) =>
  console.log(`  ${label.padEnd(9)}${text.replaceAll("\n", `\n${" ".repeat(11)}`)}`);
function narrate(line: JournalLine) {
  if (line.wake) say("wake", wakeText(line));
  if (line.event === "intervention" && line.outcome !== "began")
    say(line.outcome, line.reason ?? line.action);
  if (line.event === "pass-failed") say("failed", line.error);
}
const runbook = { ...api, sinks: [consoleSink({ write: (text) => say("ping", text) })] };
const options = { store: fileStore(dir), host: nodeHost(dir), onEvent: narrate };

/** Polls now, where a running watch would wait a minute. Each call starts afresh from the files. */
const poll = async () => orThrow(await tick(runbook, { ...options, trigger: true }));

console.log(
  typeof model === "string"
    ? `The model is ${model}. Its calls cost money, and it may choose otherwise than the headings expect.`
    : "The model is the AI SDK's mock, which follows a script and costs nothing. Set MODEL to use a real one.",
);

scene("The API is healthy.");
await poll();

scene("A bad release goes out during a backup.");
writeFileSync(join(dir, "backup.lock"), "");
await service.deploy(42);
await poll();

scene("The backup ends.");
rmSync(join(dir, "backup.lock"));
await poll();

scene("The next reading shows whether that helped.");
await poll();

const { openPings } = orThrow(await readStatus("api", options));
const approval = openPings.find(({ key }) => key === "approval:rollback");
if (approval) {
  scene("The operator says yes.");
  orThrow(await answerPing(runbook, approval.id, { by: "operator", option: "yes" }, options));
  await poll();
  await poll();
}
service.close();

const spends = orThrow(await readEvidence("api", options)).filter((row) => row.type === "spend");
const usd = spends.reduce((sum, row) => sum + Number(row.usd), 0);
scene(`${spends.length} calls to the model, metered at $${usd.toFixed(4)}. A successor has this ledger:\n`);
console.log(readFileSync(join(dir, ".kit/watch/api/ledger.md"), "utf8"));
rmSync(dir, { recursive: true });
