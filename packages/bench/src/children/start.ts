import { setTimeout as sleep } from "node:timers/promises";
import { orThrow } from "@watch/core";
import { defineWatch, type RunningWatch, type Store } from "@watch/runtime";
import { fileStore, startWatch } from "@watch/runtime/node";
import * as z from "zod/mini";
import { settings } from "../in-child.ts";

const { count } = settings({ count: z.int() });
const QUIET_MS = 100;

async function main(): Promise<void> {
  const dir = process.cwd();
  const files = fileStore(dir);
  const commits = { begun: 0, ended: 0 };
  const store: Store = {
    ...files,
    commit(...args) {
      commits.begun++;
      return files.commit(...args).finally(() => commits.ended++);
    },
  };
  const polled = new Set<number>();
  const watches: RunningWatch[] = [];
  const onError = (error: Error) => {
    console.error(error.message);
    process.exit(1);
  };

  const before = process.cpuUsage();
  for (let page = 0; page < count; page++) {
    const state = () => {
      polled.add(page);
      return "up";
    };
    const runbook = defineWatch({ name: `w${page}`, every: "10m", checks: { state } });
    watches.push(orThrow(await startWatch(runbook, { dir, store, onError })));
  }
  for (let settled = false; !settled; ) {
    const [allPolled, { ended }] = [polled.size === count, commits];
    await sleep(QUIET_MS);
    settled = allPolled && commits.begun === ended;
  }
  const { user, system } = process.cpuUsage(before);
  console.log(`cpu ${(user + system) / 1_000}\ncommits ${commits.ended}`);
  for (const watch of watches) await watch.stop();
}

void main();
