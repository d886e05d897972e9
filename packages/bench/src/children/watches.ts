import { createInterface } from "node:readline";
import { orThrow } from "@watch/core";
import type { Probe } from "@watch/probe";
import { command, http } from "@watch/probe/node";
import { defineWatch } from "@watch/runtime";
import { startWatch } from "@watch/runtime/node";
import * as z from "zod/mini";
import { heapBytes, settings } from "../in-child.ts";

const { url, count, everyMs, startAfter, ballastMb } = settings({
  /** Without it, each watch runs `cat state`. */
  url: z.optional(z.string()),
  count: z.int(),
  everyMs: z.int(),
  startAfter: z._default(z.int(), 0),
  ballastMb: z._default(z.int(), 0),
});

const ballast = Buffer.alloc(ballastMb * 2 ** 20, 1);
let polls = 0;

function counted(probe: Probe): Probe {
  return {
    ...probe,
    read(...args) {
      polls++;
      return probe.read(...args);
    },
  };
}

async function main(): Promise<void> {
  for (let page = 0; page < count; page++) {
    const state = url === undefined ? counted(command("cat state")) : http(`${url}/${page}`);
    const runbook = defineWatch({
      name: `w${page}`,
      every: `${everyMs}ms`,
      startAfter: `${startAfter}ms`,
      checks: { state },
    });
    const onWake = ({ event }: { event: string }) => {
      if (event === "change") console.log(`changed ${page}`);
    };
    orThrow(await startWatch(runbook, { dir: process.cwd(), onWake, onError: console.error }));
  }
  console.log(`started ${count}`);
}

const answers: Record<string, () => number> = {
  polls: () => polls,
  heap: heapBytes,
  ballast: () => ballast.length,
};
createInterface(process.stdin)
  .on("line", (word) => console.log(word, String(answers[word]?.())))
  .on("close", () => process.exit());
void main();
