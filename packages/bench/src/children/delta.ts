import { toReading } from "@watch/core";
import { createGate, observe } from "@watch/probe";
import * as z from "zod/mini";
import { type Figure, figure, ratio } from "../figure.ts";
import { race, report, settings } from "../in-child.ts";
import { noticed } from "../row.ts";

const { bytes, rounds } = settings({ bytes: z.int(), rounds: z.int() });
const LINES = Math.round(bytes / 50);

function listing(isDone: (line: number) => boolean): string {
  const line = (_: unknown, n: number) => `job ${n} is ${isDone(n) ? "done" : "running"}`.padEnd(49, ".");
  return Array.from({ length: LINES }, line).join("\n");
}

function compareThroughMap(before: string, after: string): number {
  const counts = new Map<string, number>();
  for (const line of before.split("\n")) counts.set(line, (counts.get(line) ?? 0) + 1);
  let added = 0;
  for (const line of after.split("\n")) {
    const left = counts.get(line);
    if (left) counts.set(line, left - 1);
    else added++;
  }
  return added;
}

async function main(): Promise<void> {
  const before = listing(() => false);
  const { gate } = observe(createGate(), { jobs: await toReading(before) }, 0);
  const cases = [
    { name: "one line", changed: 1, after: listing((line) => line === LINES >> 1) },
    { name: "every line", changed: LINES, after: listing(() => true) },
  ];
  const figures: Figure[] = [];
  let seen = 0;
  for (const { name, changed, after } of cases) {
    const jobs = await toReading(after);
    const ms = await race(rounds, {
      map: () => noticed("The Map", compareThroughMap(before, after), changed),
      gate() {
        const changes = observe(gate, { jobs }, 120_000).wake?.changes ?? [];
        seen += noticed("The gate", changes.filter(({ added }) => added?.[0]?.includes("done")).length, 1);
      },
    });
    figures.push(
      ratio(`Delta of ${name} / split and Map`, ms("gate"), ms("map"), 3),
      figure(`Delta of ${name}`, "ms", ms("gate")),
    );
  }
  const structure = (isDone: (job: number) => boolean) =>
    Array.from({ length: Math.round(bytes / 70) }, (_, n) => ({
      name: `job-${n}`,
      tries: 1,
      state: isDone(n) ? "done" : "running",
    }));
  const was = await toReading(structure(() => false));
  const listed = observe(createGate(), { jobs: was }, 0).gate;
  for (const [name, isDone] of [
    ["one value", (job: number) => job === 7],
    ["every item", () => true],
  ] as const) {
    const jobs = await toReading(structure(isDone));
    const ms = await race(rounds, {
      map: () => compareThroughMap(was.measured ? was.text : "", jobs.measured ? jobs.text : ""),
      gate() {
        const changes = observe(listed, { jobs }, 120_000).wake?.changes ?? [];
        seen += noticed("The gate", changes.filter(({ paths }) => paths?.[0]?.to === "done").length, 1);
      },
    });
    figures.push(
      ratio(`Paths of ${name} in JSON / split and Map`, ms("gate"), ms("map"), 3),
      figure(`Paths of ${name} in JSON`, "ms", ms("gate")),
    );
  }
  report({ figures, noticed: seen });
}

void main();
