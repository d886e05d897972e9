import { orThrow } from "@watch/core";
import { defineWatch } from "@watch/runtime";
import { tick } from "@watch/runtime/node";
import * as z from "zod/mini";
import { costOf } from "../cost.ts";
import { type Figure, figure } from "../figure.ts";
import { report, settings } from "../in-child.ts";
import { noticed } from "../row.ts";

const { megabytes, rounds } = settings({ megabytes: z.array(z.number()), rounds: z.int() });
const LINE = 50;

async function main(): Promise<void> {
  const figures: Figure[] = [];
  let seen = 0;
  for (const size of megabytes) {
    const bytes = size * 1e6;
    const lines = Array.from({ length: bytes / LINE }, (_, n) => `"job-${n}": "ok",`.padEnd(LINE - 1));
    const runbook = defineWatch({
      name: `state-${size}`,
      checks: { jobs: () => lines.join("\n") },
      act: () => undefined,
    });
    const poll = async () => orThrow(await tick(runbook, { dir: process.cwd(), trigger: true }));
    await poll();
    const costs = [];
    for (let round = 0; round < rounds; round++) {
      lines[round * 7] = `"job-${round * 7}": "failed",`.padEnd(LINE - 1);
      costs.push(
        await costOf(async () => {
          seen += noticed("The watch", (await poll()).wakes.length, 1);
        }),
      );
    }
    const [times, ms] = [costs.map((cost) => cost.bytes / bytes), costs.map((cost) => cost.ms)];
    figures.push(
      figure(`Written for a changed state of ${size} MB / its size`, "×", times, 3),
      figure(`CPU for a changed state of ${size} MB`, "ms", ms),
    );
  }
  report({ figures, noticed: seen });
}

void main();
