import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { armed } from "./deploy-watch.ts";
import { eventually } from "./project.ts";

const KILLS = Number(process.env.WATCH_KILLS ?? 8);

test(`every lasting change is told across ${KILLS} kills, and only a wake in flight repeats`, {
  timeout: 300_000 + KILLS * 5000,
}, async ({ annotate }) => {
  const app = await armed("--every", "0.02", "--budget", "1000000");
  await app.ctl("run", "--once");
  const runs = [];
  const start = () => runs[runs.push(app.start("run", "--json")) - 1];
  const told = () => runs.flatMap((run) => run.lines());
  let written = 0;
  const change = () => {
    app.write("state", `v${++written}`);
    return `v${written}`;
  };
  let churn;
  onTestFinished(() => clearInterval(churn));

  // Each round's last value lasts until it is told. Some runners die while they are still starting.
  const rounds = fc.sample(fc.record({ delay: fc.noBias(fc.nat(250)), early: fc.noBias(fc.nat(4)) }), {
    seed: 1,
    numRuns: KILLS,
  });
  let lasting = change();
  let checked = 0;
  const lastingIsTold = () => eventually(() => expect(told().at(-1)?.changes[0]?.to).toBe(lasting));
  for (const { delay, early } of rounds) {
    const run = start();
    if (early > 0) {
      await lastingIsTold();
      checked++;
      churn = setInterval(change, 15);
    }
    await sleep(delay);
    await run.end("SIGKILL");
    clearInterval(churn);
    expect({ signal: run.child.signalCode, stderr: run.stderr }).toEqual({ signal: "SIGKILL", stderr: "" });
    lasting = change();
  }
  const last = start();
  await lastingIsTold();
  expect(await last.end()).toBe(0);

  const wakes = told();
  const firsts = new Set(
    runs
      .map((run) => run.lines()[0])
      .filter(Boolean)
      .map(({ id, attempt }) => `${id} ${attempt}`),
  );
  const repeats = wakes.filter((wake, index) => {
    const before = wakes[index - 1];
    const again = wake.id === before?.id;
    // A new wake starts where the last one ended, so nothing fell between them.
    expect(wake.changes[0].from).toBe(again ? before.changes[0].from : (before?.changes[0].to ?? "BUILDING"));
    if (again) expect(wake.attempt).toBeGreaterThan(before.attempt);
    return again;
  });
  expect(repeats.filter(({ id, attempt }) => !firsts.has(`${id} ${attempt}`))).toEqual([]);
  expect(new Set(wakes.map(({ id }) => id)).size).toBe(wakes.length - repeats.length);
  expect(Object.keys(app.files()).filter((file) => file.includes("damaged"))).toEqual([]);
  await annotate(
    `${written} writes, ${checked + 1} lasting changes, ${wakes.length} wake lines, ${repeats.length} repeats`,
  );
});
