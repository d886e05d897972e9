import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { figure } from "../figure.ts";
import type { Lab } from "../lab.ts";
import type { Outcome } from "../outcome.ts";
import { findPostgres, type Postgres, startPostgres } from "../postgres.ts";
import { cpuMs, residentMb, sum } from "../process-tree.ts";
import type { Program } from "../program.ts";
import { noticed, type Row } from "../row.ts";

const FULL = { count: 1_000, workers: 3, fastMs: 2_000, windowMs: 15_000, settleMs: 3_000, outageMs: 15_000 };
const TINY = { count: 10, workers: 1, fastMs: 200, windowMs: 500, settleMs: 0, outageMs: 200 };
/** A worker hands back a watch that is this slow, so each of its polls is a job. */
const SLOW_MS = 20_000;

const sizeOf = (lab: Lab) => (lab.tiny ? TINY : FULL);
const total = async (workers: readonly Program[], word: string) =>
  sum(await Promise.all(workers.map((worker) => worker.ask(word))));

async function startWorkers(lab: Lab, child: string, settings: object, dir?: string): Promise<Program[]> {
  const workers = Array.from({ length: sizeOf(lab).workers }, () => lab.child(child, settings, dir));
  for (const worker of workers) await worker.until("it was working", () => worker.said("working").length > 0);
  return workers;
}

/** Watches of one file, and their workers, once each watch has had its first pass. */
async function startFleet(lab: Lab, { url }: Postgres, everyMs: number) {
  const { count, settleMs } = sizeOf(lab);
  const dir = lab.folder();
  const become = (state: string) => {
    writeFileSync(join(dir, "next"), state);
    renameSync(join(dir, "next"), join(dir, "state"));
  };
  const settings = { url, schema: `every_${everyMs}`, everyMs };
  become("up");
  await lab.child("fleet-worker", { ...settings, add: count }).finish();
  const workers = await startWorkers(lab, "fleet-worker", settings, dir);
  const told = (event: string) => new Set(workers.flatMap((worker) => worker.said(event))).size;
  const untilAll = (event: string) =>
    Promise.all(
      workers.map((worker) => worker.until(`every ${event} was told`, () => told(event) === count)),
    );
  await untilAll("start");
  await sleep(settleMs);
  return { workers, become, told, untilAll };
}

/** The CPU that the workers and Postgres spend for each thing that the workers count as `word`. */
async function cost(what: string, word: string, postgres: Postgres, workers: Program[], windowMs: number) {
  const read = async () => ({
    done: await total(workers, word),
    node: cpuMs(workers.map(({ pid }) => pid)),
    database: cpuMs([postgres.pid()]),
  });
  const before = await read();
  await sleep(windowMs);
  await workers[0]?.until(`there were ${word}`, async () => (await total(workers, word)) > before.done);
  const after = await read();
  const done = after.done - before.done;
  const figures = [
    figure(`Workers' CPU: ${what}`, "ms", [(after.node - before.node) / done]),
    figure(`Postgres's CPU: ${what}`, "ms", [(after.database - before.database) / done]),
  ];
  return { done, figures };
}

async function polling(postgres: Postgres, workers: Program[], everyMs: number, windowMs: number) {
  const pace = `every ${everyMs / 1_000} s`;
  const lateBefore = await total(workers, "late");
  const { done, figures } = await cost(`a poll ${pace}`, "polls", postgres, workers, windowMs);
  const late = (await total(workers, "late")) - lateBefore;
  return [...figures, figure(`Polls a second or more late, ${pace}`, "%", [(100 * late) / done])];
}

async function fastPollsAndOutage(lab: Lab, postgres: Postgres): Promise<Outcome> {
  const { count, fastMs, windowMs, outageMs } = sizeOf(lab);
  const { workers, become, told, untilAll } = await startFleet(lab, postgres, fastMs);
  const figures = await polling(postgres, workers, fastMs, windowMs);
  noticed("The quiet fleet", told("change"), 0);

  await postgres.stop();
  become("down");
  await sleep(outageMs);
  await postgres.start();
  const backAt = performance.now();
  await untilAll("change");
  const seconds = (performance.now() - backAt) / 1_000;
  figures.push(
    figure(`Time to tell ${count.toLocaleString("en-US")} changes after an outage`, "s", [seconds]),
    figure(
      "Resident: a worker",
      "MB",
      workers.map(({ pid }) => residentMb([pid])),
    ),
  );
  await Promise.all(workers.map((worker) => worker.end()));
  return { figures, noticed: told("change") };
}

async function slowPolls(lab: Lab, postgres: Postgres) {
  const { workers } = await startFleet(lab, postgres, SLOW_MS);
  const figures = await polling(postgres, workers, SLOW_MS, SLOW_MS);
  await Promise.all(workers.map((worker) => worker.end()));
  return figures;
}

/** The floor of a slow poll: as many jobs a second, which do nothing. */
async function bareJobs(lab: Lab, postgres: Postgres) {
  const size = sizeOf(lab);
  const jobsPerSecond = size.count / (SLOW_MS / 1_000) / size.workers;
  const workers = await startWorkers(lab, "bare-queue", { url: postgres.url, jobsPerSecond });
  await sleep(size.settleMs);
  const { figures } = await cost("a bare BullMQ job", "jobs", postgres, workers, size.windowMs / 2);
  await Promise.all(workers.map((worker) => worker.end()));
  return figures;
}

export const fleet: Row = {
  name: "fleet",
  title: "Workers on Postgres",
  async run(lab) {
    const bin = findPostgres();
    if (bin === undefined) return { figures: [], noticed: 0, skipped: ["postgres is not installed"] };
    const postgres = await startPostgres(lab, bin);
    const fast = await fastPollsAndOutage(lab, postgres);
    const figures = [
      ...fast.figures,
      ...(lab.tiny ? [] : await slowPolls(lab, postgres)),
      ...(await bareJobs(lab, postgres)),
      figure("Deadlocks", "", [await postgres.deadlocks()], 0),
    ];
    await postgres.stop();
    return { ...fast, figures, skipped: lab.tiny ? ["slow polls are too far apart for a tiny run"] : [] };
  },
};
