import { orThrow } from "@watch/core";
import { defineWatch } from "@watch/runtime";
import { tick } from "@watch/runtime/node";
import * as z from "zod/mini";
import { costOf } from "../cost.ts";
import { figure, ratio } from "../figure.ts";
import { report, settings } from "../in-child.ts";
import { noticed } from "../row.ts";

const { sizes, rounds } = settings({ sizes: z.array(z.int()), rounds: z.int() });
let watches = 0;

/** One pass raises a ping for each of `size` hosts, and the run ends when all are delivered and in the ledger. */
async function outage(size: number) {
  let state = "up";
  const sent: string[] = [];
  const runbook = defineWatch({
    name: `outage-${watches++}`,
    checks: { hosts: () => state },
    sinks: [{ name: "chat", send: ({ key }) => ({ outcome: "accepted", reference: `m${sent.push(key)}` }) }],
    act(pass) {
      if (state !== "down") return;
      for (let host = 0; host < size; host++)
        pass.ping({ key: `host-${host}`, report: "The host is down.", evidence: [pass.board.hosts] });
    },
  });
  const poll = async () => orThrow(await tick(runbook, { dir: process.cwd(), trigger: true }));
  await poll();
  state = "down";
  const cost = await costOf(poll);
  noticed("The sink", new Set(sent).size, size);
  return { ...cost, size, sent: noticed("The sink", sent.length, size) };
}

async function main(): Promise<void> {
  // The compiler's warming would make the smallest size look dear, and so the ratios good.
  await outage(sizes.at(-2) ?? 1);
  const runs: Awaited<ReturnType<typeof outage>>[] = [];
  for (let round = 0; round < rounds; round++) for (const size of sizes) runs.push(await outage(size));

  const of = (size: number, part: "ms" | "bytes") =>
    runs.filter((run) => run.size === size).map((run) => run[part]);
  const count = (size: number) => size.toLocaleString("en-US");
  const figures = sizes.slice(1).flatMap((size, before) => {
    const smaller = sizes[before] ?? size;
    const both = `${count(size)} pings / ${count(smaller)}`;
    return [
      ratio(`CPU for ${both}`, of(size, "ms"), of(smaller, "ms"), 12),
      ratio(`Bytes written for ${both}`, of(size, "bytes"), of(smaller, "bytes"), 12),
    ];
  });
  const most = Math.max(...sizes);
  const megabytes = of(most, "bytes").map((bytes) => bytes / 1e6);
  figures.push(
    figure(`CPU for ${count(most)} pings`, "ms", of(most, "ms")),
    figure(`Written for ${count(most)} pings`, "MB", megabytes),
  );
  report({ figures, noticed: runs.reduce((sum, { sent }) => sum + sent, 0) });
}

void main();
