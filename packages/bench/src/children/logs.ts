import { execFileSync } from "node:child_process";
import { appendFileSync, writeFileSync } from "node:fs";
import { orThrow } from "@watch/core";
import { poll } from "@watch/probe";
import { type LogOptions, log } from "@watch/probe/node";
import { linearPattern } from "@watch/probe/patterns";
import { defineWatch, memoryStore, readStatus } from "@watch/runtime";
import { tick } from "@watch/runtime/node";
import { virtualClock } from "@watch/testing";
import * as z from "zod/mini";
import { type Figure, figure, ratio } from "../figure.ts";
import { race, report, settings } from "../in-child.ts";
import { noticed } from "../row.ts";

const { bytes, rounds, minutes } = settings({ bytes: z.int(), rounds: z.int(), minutes: z.int() });
const LINES_A_SECOND = 20;
const MINUTES_A_POLL = 2;

const linesOf = (length: number, line: (n: number) => string) =>
  Array.from({ length }, (_, n) => `2026-01-01T12:00:00.${100 + (n % 900)}Z ${line(n)}\n`).join("");

interface Search {
  name: string;
  grep: string[];
  options: LogOptions;
  path?: string;
  target?: number;
}

const [word, words] = [["FATAL"], ["-E", "ERROR|FATAL"]];
const SEARCHES: Search[] = [
  { name: "--match FATAL", grep: word, options: { match: orThrow(linearPattern("FATAL")) }, target: 3 },
  { name: "/ERROR|FATAL/", grep: words, options: { match: /ERROR|FATAL/ }, target: 3 },
  { name: "/fatal/i", grep: ["-i", "fatal"], options: { match: /fatal/i }, target: 3 },
  { name: "/FATAL/ in a glob", grep: word, options: { match: /FATAL/ }, path: "long*.log", target: 3 },
  { name: "/FATAL/ in events", grep: word, options: { match: /FATAL/, multiline: true }, target: 3 },
  { name: "/[A-Z]{5}/", grep: ["-E", "[A-Z]{5}"], options: { match: /[A-Z]{5}/ } },
];

/** One match behind many other lines. */
async function longLog(): Promise<Figure[]> {
  const block = linesOf(
    10_000,
    (n) => `INFO GET /api/orders/${n * 7919} status=200 took=${n % 97}ms agent=Firefox`,
  );
  writeFileSync("long.log", "");
  for (let size = 0; size < bytes; size += block.length) appendFileSync("long.log", block);
  appendFileSync(
    "long.log",
    linesOf(2, (n) => (n === 0 ? "FATAL disk is full" : "INFO stopping")),
  );

  const figures: Figure[] = [];
  for (const { name, grep, options, path = "long.log", target } of SEARCHES) {
    const ms = await race(rounds, {
      grep: () => noticed("grep", Number(execFileSync("grep", ["-c", ...grep, "long.log"])), 1),
      async poll() {
        const reading = await poll(log(path, { ...options, from: "start" }));
        noticed("One poll", reading.measured ? reading.value.length : 0, 1);
      },
    });
    figures.push(
      ratio(`One poll for ${name} / grep`, ms("poll"), ms("grep"), target),
      figure(`One poll for ${name}`, "ms", ms("poll")),
    );
  }
  return figures;
}

/** A flood with one FATAL line in each poll's worth, of which all must be told once the budget allows. */
async function busyLog(): Promise<Figure[]> {
  writeFileSync("busy.log", "");
  const runbook = defineWatch({
    name: "busy",
    checks: { errors: log("busy.log", { match: /ERROR|FATAL/ }) },
  });
  const [store, clock] = [memoryStore(), virtualClock(0)];
  const told = { lines: 0, fatal: 0 };
  const run = async () =>
    orThrow(
      await tick(runbook, {
        store,
        clock,
        onWake({ changes }) {
          for (const { added, more = 0 } of changes) {
            told.lines += added.length + more;
            told.fatal += added.filter((line) => line.includes("FATAL")).length;
          }
        },
      }),
    );
  await run();

  const [polls, length] = [minutes / MINUTES_A_POLL, MINUTES_A_POLL * 60 * LINES_A_SECOND];
  const flood = linesOf(length, (n) =>
    n === length - 1 ? "FATAL disk is full" : `ERROR request ${n} timed out`,
  );
  const ms: number[] = [];
  let [behind, stored] = [0, 0];
  for (let round = 0; round < polls; round++) {
    appendFileSync("busy.log", flood);
    await clock.advance(`${MINUTES_A_POLL}m`);
    const start = performance.now();
    await run();
    ms.push(performance.now() - start);
    const { checks } = orThrow(await readStatus("busy", { store, clock }));
    behind = Math.max(behind, checks[0]?.behindBytes ?? 0);
    stored = Math.max(stored, (await store.load("busy", "bookkeeping.json"))?.text.length ?? Number.NaN);
  }
  await clock.advance("1h");
  await run();
  noticed("Told or counted, the watch", told.lines, polls * length);
  noticed("Of FATAL lines, the watch", told.fatal, polls);
  return [
    figure("Most left unread after a tick, at 20 lines a second", "bytes", [behind], 0),
    figure("A tick in that flood", "ms", ms),
    figure("Largest bookkeeping in that flood", "kB", [stored / 1000]),
  ];
}

async function main(): Promise<void> {
  const figures = [...(await longLog()), ...(await busyLog())];
  report({ figures, noticed: SEARCHES.length * (rounds + 1) + minutes / MINUTES_A_POLL });
}

void main();
