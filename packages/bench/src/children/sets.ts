import { orThrow } from "@watch/core";
import { type Bounds, each } from "@watch/probe";
import { defineWatch, memoryStore, type Store, startWatch, type Wake } from "@watch/runtime";
import { virtualClock } from "@watch/testing";
import * as z from "zod/mini";
import { figure } from "../figure.ts";
import { report, settings } from "../in-child.ts";
import { noticed } from "../row.ts";

const { items, polls, learned } = settings({ items: z.int(), polls: z.int(), learned: z.boolean() });

/** A store in memory that notes the most that it has held, apart from the ledger and its archive. */
function weighedStore() {
  const inner = memoryStore();
  const sizes = new Map<string, number>();
  let most = 0;
  const store: Store = {
    ...inner,
    append: async () => undefined,
    commit(watch, writes, epoch) {
      for (const { document, text } of writes)
        if (!document.endsWith(".md")) sizes.set(document, text.length);
      most = Math.max(most, sum([...sizes.values()]));
      return inner.commit(watch, writes, epoch);
    },
  };
  return { store, most: () => most };
}

const sum = (amounts: readonly number[]) => amounts.reduce((total, amount) => total + amount, 0);

async function churn(bounds: Bounds, healthy?: (state: string) => boolean) {
  let first = 0;
  const keys = () => Array.from({ length: items }, (_, n) => `job-${first + n}`);
  const jobs = each(keys, { key: (key) => key, select: () => "running", healthy });
  const told = new Set(keys());
  let seen = 0;
  const onWake = ({ changes }: Wake) => {
    for (const { item = "", note } of changes) {
      if (note === "arrived") told.add(item);
      else told.delete(item);
    }
    seen += changes.length;
  };
  const { store, most } = weighedStore();
  const clock = virtualClock(Date.UTC(2026, 0));
  const runbook = defineWatch({ name: "jobs", every: "1m", bounds, checks: { jobs } });
  const watch = orThrow(await startWatch(runbook, { store, clock, onWake }));
  await clock.advance(0);

  const start = most();
  const ms: number[] = [];
  while (ms.length < polls) {
    first += items / 10;
    const before = process.cpuUsage();
    await clock.advance("1m");
    const { user, system } = process.cpuUsage(before);
    ms.push((user + system) / 1_000);
  }
  const growth = most() / start;
  // Within an hour the budget allows the wake that tells what was held.
  await clock.advance("1h");
  noticed("The watch", keys().filter((key) => told.has(key)).length, items);
  noticed("The watch", told.size, items);
  await Promise.all([watch.stop(), clock.advance(0)]);
  return { start, growth, ms, seen };
}

async function main(): Promise<void> {
  const { start, growth, ms, seen } = await (learned
    ? churn({ wakeCost: "10m" }, (state) => state === "running")
    : churn({}));
  // The budget is spent and renewed once an hour, so whole hours are compared.
  const hour = Math.min(60, Math.floor(polls / 2));
  const [early, late] = [ms.slice(0, hour), ms.slice(-hour)];
  const label = learned ? "With healthy and wakeCost" : "By default";
  const figures = [
    figure(`${label}: bookkeeping at the start`, "MB", [start / 1e6]),
    figure(`${label}: its largest / its start`, "×", [growth], 3),
    figure(`${label}: CPU of late polls / early`, "×", [sum(late) / sum(early)], 1.5),
    figure(`${label}: CPU of a late poll`, "ms", late),
  ];
  report({ figures, noticed: seen });
}

void main();
