/** Worker processes on a Postgres of their own. Build, then run it on Linux with `npx jiti packages/fleet/bench/fleet.ts`. */
import { fork } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { loadavg } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { processFleet } from "../test/processes.ts";
import { startPostgres } from "../test/servers.ts";

/** Times are in seconds. `slow` is an interval past the linger, so that each poll is a job of its own. */
const DEFAULTS = { watches: 1000, workers: 3, every: 2, slow: 20, shift: 30, seconds: 30, outage: 30 };
const { values } = parseArgs({
  options: Object.fromEntries(Object.keys(DEFAULTS).map((name) => [name, { type: "string" }])),
});
const { watches, workers, every, slow, shift, seconds, outage } = Object.fromEntries(
  Object.entries(DEFAULTS).map(([name, usual]) => [name, Number(values[name] ?? usual)]),
);
const postgres = await startPostgres();

/** The CPU time of a process and its children, living or reaped, in ms. Linux counts it in hundredths of a second. */
function cpuOf(pid) {
  try {
    const ticks = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 15);
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
    return sum(ticks.map(Number)) * 10 + sum(children.map(cpuOf));
  } catch (error) {
    if (pid === postgres.pid()) throw error;
    return 0;
  }
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const several = (start) => Promise.all(Array.from({ length: workers }, start));
const ask = async (children) =>
  (await Promise.all(children.map((child) => child.send("report") && once(child, "message")))).flatMap(
    ([reply]) => reply,
  );

async function cpuDuring(children, time) {
  const read = () => [sum(children.map(({ pid }) => cpuOf(pid))), cpuOf(postgres.pid())];
  const before = read();
  await sleep(time * 1000);
  const spent = read().map((ms, at) => ms - before[at]);
  return (count) => {
    const [node, database] = spent.map((ms) => (ms / count).toFixed(2));
    return `${node} ms in workers + ${database} ms in Postgres (load ${loadavg()[0]})`;
  };
}

async function polling(interval, time, afterwards) {
  const settings = { schema: `every_${interval}`, every: `${interval}s`, shift: `${shift}s`, unlogged: true };
  const fleet = await processFleet(watches, { url: postgres.url, ...settings });
  try {
    const children = await several(fleet.worker);
    await fleet.told("calm");
    await sleep(5000);
    await ask(children);
    const cost = await cpuDuring(children, time);
    const late = (await ask(children)).sort((a, b) => a - b);
    const timely = ((100 * late.filter((ms) => ms < 1000).length) / late.length).toFixed(2);
    console.log(`every ${interval}s: ${late.length} polls of ${(watches * time) / interval} due`);
    console.log(`  ${timely}% under 1 s late, p99 ${late[Math.floor(late.length * 0.99)]} ms`);
    console.log(`  a poll: ${cost(late.length)}`);
    await afterwards?.(fleet, children);
  } finally {
    fleet.remove();
  }
}

async function backlog(fleet, children) {
  await postgres.stop();
  fleet.become("changed");
  await sleep(outage * 1000);
  await postgres.start();
  const backAt = Date.now();
  const drainedIn = ((await fleet.told("changed")) - backAt) / 1000;
  console.log(`  every watch changed in a ${outage} s outage: all told ${drainedIn} s after it`);
  const memory = children.map(
    ({ pid }) => readFileSync(`/proc/${pid}/status`, "utf8").match(/VmRSS:\s*(\d+)/)[1],
  );
  console.log(`  workers' memory: ${memory.map((kb) => Math.round(kb / 1024)).join(", ")} MiB`);
}

async function bare() {
  const env = {
    ...process.env,
    DATABASE_URL: postgres.url,
    BATCH: `${Math.ceil(watches / slow / workers / 2)}`,
  };
  const start = () => fork(new URL("bare-worker.mjs", import.meta.url), { env, execArgv: [] });
  const children = await several(start);
  try {
    await Promise.all(children.map((child) => once(child, "message")));
    await sleep(3000);
    const before = sum(await ask(children));
    const cost = await cpuDuring(children, seconds / 3);
    console.log(`a bare BullMQ job: ${cost(sum(await ask(children)) - before)}`);
  } finally {
    for (const child of children) child.kill();
  }
}

try {
  await polling(every, seconds, backlog);
  await polling(slow, slow);
  const { rows } = await postgres.query("SELECT sum(deadlocks) AS deadlocks FROM pg_stat_database");
  console.log(`deadlocks: ${rows[0].deadlocks}`);
  await bare();
} finally {
  await postgres.remove();
}
