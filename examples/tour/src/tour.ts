import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { orThrow } from "@watch/core";
import { wakeText } from "@watch/probe";
import { type JournalLine, readJournal } from "@watch/runtime";
import { fileStore } from "@watch/runtime/node";
import { startShop } from "./shop.ts";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const WATCHCTL = here("../../../packages/cli/bin/watchctl.cjs");
const TIME_AND_ID = / \([^()]*\)$/;

// A folder that the caller names is kept, so that the watch's files can be read afterwards.
const kept = process.argv[2];
const dir = kept ?? mkdtempSync(join(tmpdir(), "watch-tour-"));
for (const name of ["watches", "restart.sh", "rollback.sh"])
  cpSync(here(`../${name}`), join(dir, name), { recursive: true });
symlinkSync(here("../../../node_modules"), join(dir, "node_modules"));
const store = fileStore(dir);
const shop = await startShop(dir);
const env = { ...process.env, SHOP_URL: shop.url, WATCH_STORE: undefined };

/** What the watching processes wrote to stderr, where the console sink sends pings. */
let pings = "";
let watcher = startWatcher();
let shown = 0;

try {
  await tell();
} finally {
  await end("SIGTERM");
  shop.close();
  if (kept === undefined) rmSync(dir, { recursive: true });
}

async function tell() {
  console.log("`watchctl run` polls a small web shop, and wakes the code in shop.watch.ts only for news.");
  await polls(1);
  await showUntil("pass");

  scene(
    "1. The shop fails for a moment, three times. That is not worth a wake, or a ping (a message to you).",
  );
  shop.flap(3);
  await until(() => shop.counts.blips === 3);
  await polls(3);
  say("result", `${shop.counts.blips} failed requests, ${tally(await showNews())}`);

  scene(
    "2. A bad release takes the shop down during a backup. The code tries a restart, and then a rollback.",
  );
  writeFileSync(join(dir, "backup.lock"), "");
  shop.shipBadRelease();
  await showUntil("pass", "delivered");
  await until(() => /^Evidence: .*\n/m.test(pings));
  say("ping", pings.trim());

  scene("3. The watching process is killed, and a new one starts from the files that it left.");
  await end("SIGKILL");
  say("killed", `by ${watcher.signalCode}`);
  watcher = startWatcher();
  await polls(10);
  say("result", `the shop is still down, ${tally(await showNews())}`);

  scene("4. You approve the rollback, with the command that the ping gave.");
  const id = /^Ping id: (\S+)/m.exec(pings)?.[1];
  if (id === undefined) throw new Error(`The ping has no id:\n${pings}`);
  const answer = ["ping", "answer", "shop", id, "--option", "yes", "--by", "you"];
  say("$", `watchctl ${answer.join(" ")}`);
  await promisify(execFile)(process.execPath, [WATCHCTL, ...answer, "--dir", dir], { env });
  await showUntil("outcome");
  const ran = readFileSync(join(dir, "ran.log"), "utf8").trim().split("\n");
  const { status } = await fetch(shop.url);
  const asked = pings.match(/^ASK /gm)?.length;
  say("result", `the shop answers ${status}; times you were asked: ${asked}; scripts run: ${ran.join(", ")}`);
}

function startWatcher() {
  const args = [WATCHCTL, "run", "--dir", dir];
  const child = spawn(process.execPath, args, { env, stdio: ["ignore", "ignore", "pipe"] });
  child.stderr.setEncoding("utf8").on("data", (text) => {
    pings += text;
  });
  return child;
}

function isWatching() {
  return watcher.exitCode === null && watcher.signalCode === null;
}

async function end(signal: NodeJS.Signals) {
  if (!isWatching()) return;
  watcher.kill(signal);
  await once(watcher, "exit");
}

/** Every step waits for something to happen and never for a set time, so a slow machine tells the same story. */
async function until(holds: () => boolean | Promise<boolean>) {
  const deadline = Date.now() + 120_000;
  while (!(await holds())) {
    if (!isWatching()) throw new Error(`watchctl ended early:\n${pings}`);
    if (Date.now() > deadline) throw new Error(`Nothing happened for two minutes:\n${pings}`);
    await sleep(50);
  }
}

function polls(count: number) {
  const goal = shop.counts.requests + count;
  return until(() => shop.counts.requests >= goal);
}

/** The lines of the watch's journal that have not been shown yet. */
async function news() {
  return orThrow(await readJournal("shop", { store })).slice(shown);
}

async function showUntil(...events: JournalLine["event"][]) {
  await until(async () => {
    const lines = await news();
    return events.every((wanted) => lines.some(({ event }) => event === wanted));
  });
  await showNews();
}

async function showNews() {
  const lines = await news();
  shown += lines.length;
  for (const line of lines) {
    if (line.wake) say("wake", wakeText(line).replace(TIME_AND_ID, ""));
    if (line.event !== "intervention" || line.outcome === "began") continue;
    if (line.code === "awaiting-approval") say("waits", `${line.action} needs approval`);
    else say(line.outcome, line.reason ?? line.action);
  }
  return lines;
}

function tally(lines: JournalLine[]) {
  const wakes = lines.filter(({ wake }) => wake).length;
  const sent = lines.filter(({ event }) => event === "delivered").length;
  return `${wakes} new wakes, ${sent} new pings`;
}

function scene(text: string) {
  console.log(`\n${text}`);
}

function say(label: string, text: string) {
  console.log(`   ${label.padEnd(8)}${text.replaceAll("\n", `\n${" ".repeat(11)}`)}`);
}
